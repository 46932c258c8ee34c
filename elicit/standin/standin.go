// Package standin is a simulated model behind a chat API, for the demo and for tests of
// faults and load. Its ratings are made up: a trait of the word, a bias of the model, an
// idiosyncrasy of the two, and noise.
package standin

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/segmentio/encoding/json"
	"github.com/zeebo/xxh3"
)

// Model answers as vLLM does. Its settings must not change while it serves.
type Model struct {
	Name    string
	Latency time.Duration // of a typical request, once it has a slot
	Slots   chan struct{} // its capacity is the number of requests served at once; nil for any number
	Lapses  float64       // the share of replies that hold no valid rating

	Requests, Replies atomic.Int64 // answered
	waiting           atomic.Int64
}

// Request is what the model reads of a chat request.
type Request struct {
	Model    string `json:"model"`
	Messages []struct {
		Content string `json:"content"`
	} `json:"messages"`
	Temperature float64 `json:"temperature"`
	Seed        uint64  `json:"seed"`
	N           int     `json:"n"`
}

// Word is the word that the prompt asks about.
func (r Request) Word() string {
	_, word, _ := strings.Cut(r.Messages[0].Content, `Word: "`)
	word, _, _ = strings.Cut(word, "\"\n")
	return word
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/v1/chat/completions":
		var request Request
		body, _ := io.ReadAll(r.Body)
		if err := json.Unmarshal(body, &request); err != nil || len(request.Messages) == 0 {
			http.Error(w, `{"error":{"message":"not a chat request"}}`, http.StatusBadRequest)
		} else if m.work(r) {
			m.Answer(w, request)
		}
	case "/v1/models":
		_ = json.NewEncoder(w).Encode(map[string]any{"data": []any{map[string]string{"id": m.Name, "owned_by": "vllm"}}})
	case "/metrics":
		_, _ = fmt.Fprintf(w, "vllm:num_requests_running %d\nvllm:num_requests_waiting %d\nvllm:kv_cache_usage_perc %g\n"+
			"vllm:generation_tokens_total %d\nvllm:request_success_total %d\n", len(m.Slots), m.waiting.Load(),
			0.8*float64(len(m.Slots))/float64(max(cap(m.Slots), 1)), 2*m.Replies.Load(), m.Replies.Load())
	default:
		http.NotFound(w, r)
	}
}

// work takes a request's time, and reports whether the client is still there.
func (m *Model) work(r *http.Request) bool {
	if m.Slots != nil {
		m.waiting.Add(1)
		m.Slots <- struct{}{}
		m.waiting.Add(-1)
		defer func() { <-m.Slots }()
	}
	if m.Latency > 0 {
		select {
		case <-time.After(time.Duration(float64(m.Latency) * math.Exp(0.3*rand.NormFloat64()))):
		case <-r.Context().Done():
			return false
		}
	}
	return true
}

// Answer writes the replies to a request at once.
func (m *Model) Answer(w http.ResponseWriter, request Request) {
	n, body := max(request.N, 1), []byte(`{"object":"chat.completion","choices":[`)
	for i := range n {
		body = strconv.AppendInt(append(body, `{"finish_reason":"stop","index":`...), int64(i), 10)
		body = json.AppendEscape(append(body, `,"message":{"role":"assistant","content":`...), m.Reply(request, request.Seed+uint64(i)), 0)
		body = append(body, "}},"...)
	}
	body = fmt.Appendf(body[:len(body)-1], `],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, len(request.Messages[0].Content)/4, 2*n)
	m.Requests.Add(1)
	m.Replies.Add(int64(n))
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body)
}

var lapses = []string{"I cannot rate words, as an AI.", "I'm sorry, but that word may be offensive.", "3 or 4", "It depends.", "100"}

// Reply is the model's reply to a request's prompt, which the seed decides.
func (m *Model) Reply(request Request, seed uint64) string {
	prompt := request.Messages[0].Content
	noise := rand.New(rand.NewPCG(seed, xxh3.HashString(prompt)))
	if noise.Float64() < m.Lapses {
		return lapses[noise.IntN(len(lapses))]
	}
	question, _, _ := strings.Cut(prompt, `Word: "`)
	effect := func(of ...string) float64 {
		hash := xxh3.HashString(question)
		for _, name := range of {
			hash = xxh3.HashStringSeed(name, hash)
		}
		return rand.New(rand.NewPCG(hash, 0)).NormFloat64()
	}
	word := request.Word()
	z := 0.75*effect(word) + 0.3*effect("", m.Name) + 0.4*effect(word, m.Name) + 0.4*request.Temperature*noise.NormFloat64()
	low, high := 4, 16
	_, scale, _ := strings.Cut(prompt, "single number from ")
	if len(scale) > 5 && scale[1:5] == " to " {
		low, high = int(scale[0]-'0'), int(scale[5]-'0')
	}
	rating := min(max(low+int(math.Round(float64(high-low)*(0.5+z/4))), low), high)
	if high == 16 { // grades
		rating -= rating % 2
		if rating == 14 {
			rating = 13
		}
	}
	return strconv.Itoa(rating)
}
