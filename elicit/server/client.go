// Package server talks to OpenAI-compatible chat servers, each in its own dialect, and starts them.
package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"idio/data/plan"
)

const (
	maxBody    = 16 << 20
	maxMessage = 300 // bytes of a server's error that are shown
	openAIHost = "api.openai.com"
	minSecret  = 8 // a shorter key is a placeholder, and hiding it could change a rating
)

// Client reaches one replica of a model. It is safe for concurrent use.
type Client struct {
	Endpoint string // ends in the API's version, such as /v1

	model  plan.Model
	host   string
	key    string
	keyEnv string
	header http.Header
	http   *http.Transport
}

// NewClient takes the API key from the model's key_env, or else from IDIO_API_KEY.
// OPENAI_API_KEY serves only for OpenAI itself and for this machine.
func NewClient(endpoint string, m plan.Model) *Client {
	c := &Client{Endpoint: Normal(endpoint), model: m, keyEnv: cmp.Or(m.KeyEnv, "IDIO_API_KEY")}
	if u, err := url.Parse(endpoint); err == nil {
		c.host = u.Hostname()
	}
	if m.KeyEnv == "" && os.Getenv(c.keyEnv) == "" && os.Getenv("OPENAI_API_KEY") != "" && (c.host == openAIHost || Local(endpoint)) {
		c.keyEnv = "OPENAI_API_KEY"
	}
	c.header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"idio"}}
	if c.key = strings.TrimSpace(os.Getenv(c.keyEnv)); c.key != "" {
		c.header.Set("Authorization", "Bearer "+c.key)
	}
	// A bare transport follows no redirect, which could carry the key elsewhere.
	c.http = http.DefaultTransport.(*http.Transport).Clone()
	c.http.MaxIdleConns, c.http.MaxIdleConnsPerHost = 0, m.Concurrency
	c.http.IdleConnTimeout = 4 * time.Second // vLLM and llama.cpp hang up after 5
	return c
}

// Normal is an endpoint as the API's paths are added to it.
func Normal(endpoint string) string {
	endpoint = strings.TrimSuffix(strings.TrimRight(endpoint, "/"), "/chat/completions")
	if strings.Count(endpoint, "/") == 2 {
		endpoint += "/v1"
	}
	return endpoint
}

// Root is the address under which a server has its pages outside the API, such as /metrics.
func Root(endpoint string) string { return strings.TrimSuffix(Normal(endpoint), "/v1") }

// Local reports whether an endpoint is on this machine's loopback.
func Local(endpoint string) bool {
	u, err := url.Parse(endpoint)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Cause says what a failed request calls for.
type Cause int

// The causes of failure.
const (
	Down     Cause = iota // no answer: try again
	Broken                // an error or nonsense for an answer: try again
	Busy                  // slow down
	Rejected              // this request will never do
	Fatal                 // no request will
)

// Error is a failed request. Its text never holds the API key.
type Error struct {
	Cause      Cause
	Status     int
	RetryAfter time.Duration
	text       string
}

func (e *Error) Error() string { return e.text }

func (c *Client) fail(cause Cause, format string, args ...any) *Error {
	return &Error{Cause: cause, text: c.Endpoint + ": " + c.redact(fmt.Sprintf(format, args...))}
}

func (c *Client) redact(text string) string {
	if len(c.key) < minSecret {
		return text
	}
	return strings.ReplaceAll(text, c.key, "[API key]")
}

// call sends a request, as POST if it has a body, and decodes the JSON of a good answer into out.
func (c *Client) call(ctx context.Context, address string, body []byte, out any) *Error {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return c.fail(Fatal, "%v", err)
	}
	request.Header = c.header
	response, err := c.http.RoundTrip(request)
	if err != nil {
		if errors.Is(err, context.DeadlineExceeded) {
			return c.fail(Down, "no answer in time")
		}
		return c.fail(Down, "%v", err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	switch {
	case err != nil:
		return c.fail(Down, "%v", err)
	case len(text) > maxBody:
		return c.fail(Broken, "the answer is over the limit of %d MB", maxBody>>20)
	case response.StatusCode != http.StatusOK:
		return c.refusal(response, text)
	case out != nil && json.Unmarshal(text, out) != nil:
		failure := c.fail(Broken, "the answer is not the API's: %s", c.message(text))
		failure.Status = http.StatusOK
		return failure
	}
	return nil
}

func (c *Client) refusal(response *http.Response, body []byte) *Error {
	status, cause, remedy := response.StatusCode, Rejected, ""
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		cause, remedy = Fatal, "; check the API key in $"+c.keyEnv
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status < 400:
		cause, remedy = Fatal, "; check the endpoint and the model's name"
	case status == http.StatusPaymentRequired || bytes.Contains(body, []byte("insufficient_quota")):
		cause = Fatal
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		cause = Busy
	case status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict:
		cause = Broken
	}
	failure := c.fail(cause, "status %d: %s%s", status, c.message(body), remedy)
	failure.Status, failure.RetryAfter = status, retryAfter(response.Header)
	return failure
}

// message finds the words in the error bodies of the various servers.
func (c *Client) message(body []byte) string {
	var shapes struct{ Error, Message, Detail any }
	text := string(body)
	if json.Unmarshal(body, &shapes) == nil {
		if nested, ok := shapes.Error.(map[string]any); ok {
			shapes.Error = nested["message"]
		}
		fields := []any{shapes.Error, shapes.Message, shapes.Detail}
		if i := slices.IndexFunc(fields, func(v any) bool { return v != nil }); i >= 0 {
			text = fmt.Sprint(fields[i])
		}
	}
	text = strings.Join(strings.Fields(c.redact(text)), " ")
	return strings.ToValidUTF8(text[:min(len(text), maxMessage)], "")
}

// retryAfter measures a date against the server's own clock, where it gives that.
func retryAfter(h http.Header) time.Duration {
	seconds, err := strconv.ParseFloat(h.Get("Retry-After"), 64)
	if ms, msErr := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); msErr == nil {
		seconds = ms / 1000
	} else if date, dateErr := http.ParseTime(h.Get("Retry-After")); err != nil && dateErr == nil {
		now, err := http.ParseTime(h.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		seconds = date.Sub(now).Seconds()
	}
	if !(seconds > 0) {
		return 0
	}
	return time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
}
