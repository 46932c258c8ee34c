package server

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"idio/data/plan"
)

const maxChoices = 128 // OpenAI's limit

// Profile is how a server must be asked so that it samples from the model's whole distribution.
type Profile struct {
	Dialect    string
	MaxChoices int      // in one request
	Forgetful  bool     // a request that waits takes over a slot, and with it the prompt cached there
	Settings   []byte   // JSON of the fields that every request carries
	Caveats    []string // what the server can't be made to do
	seeded     bool
}

type listing struct {
	ID      string   `json:"id"`
	Aliases []string `json:"aliases"`
	Owner   string   `json:"owned_by"`
	Status  any      `json:"status"`
}

// Discover checks that the server is ready and has the model, and finds out its dialect.
func (c *Client) Discover(ctx context.Context) (Profile, *Error) {
	var models struct {
		Data []listing `json:"data"`
	}
	err := c.call(ctx, c.Endpoint+"/models", nil, &models)
	if err != nil && !err.absent() {
		return Profile{}, err
	}
	served, err := c.find(models.Data)
	if err != nil {
		return Profile{}, err
	}
	dialect := c.detect(ctx, served)
	if ctx.Err() != nil {
		return Profile{}, c.fail(Down, "no answer in time")
	}
	p := NewProfile(c.model, dialect, c.host == openAIHost)
	var page struct {
		Slots         int  `json:"total_slots"`
		Deterministic bool `json:"enable_deterministic_inference"`
	}
	switch dialect {
	case "llamacpp":
		err = c.page(ctx, "/props", &page)
		p.MaxChoices, p.Forgetful = cmp.Or(max(page.Slots, 0), p.MaxChoices), true
	case "sglang": // lists its models before it is ready
		err = cmp.Or(c.page(ctx, "/health", nil), c.page(ctx, "/get_server_info", &page))
		if page.Deterministic {
			p.MaxChoices = 1 // choices might share their seed
		}
	}
	return p, err
}

// absent reports whether the server works, but has no such page.
func (e *Error) absent() bool {
	return e.Cause == Rejected || slices.Contains([]int{http.StatusOK, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, e.Status)
}

// page reads one of a server's own pages, which a proxy may hide.
func (c *Client) page(ctx context.Context, name string, out any) *Error {
	if err := c.call(ctx, Root(c.Endpoint)+name, nil, out); err != nil && !err.absent() && err.Cause != Fatal {
		return err
	}
	return nil
}

// find matters because llama.cpp answers to any name, with whatever model it has.
func (c *Client) find(models []listing) (listing, *Error) {
	short := func(id string) string {
		return strings.TrimSuffix(strings.TrimSuffix(path.Base(id), ".gguf"), ":latest")
	}
	var ids []string
	for _, m := range models {
		if short(m.ID) == short(c.model.ID) || slices.Contains(m.Aliases, c.model.ID) {
			return m, nil
		}
		ids = append(ids, m.ID)
	}
	if len(ids) == 0 {
		return listing{}, nil
	}
	return listing{}, c.fail(Fatal, "there is no model %q; the server has %s", c.model.ID, strings.Join(ids[:min(len(ids), 10)], ", "))
}

func (c *Client) detect(ctx context.Context, served listing) string {
	switch {
	case c.model.Dialect != "":
		return c.model.Dialect
	case slices.Contains(plan.Dialects, served.Owner):
		return served.Owner
	case c.host == openAIHost:
		return "openai"
	}
	var signs struct {
		Version string         // Ollama's
		Paths   map[string]any // of transformers serve
	}
	for _, name := range []string{"/api/version", "/openapi.json"} {
		for range 3 { // a stray error gets more tries, but a gateway may fail on every page that it lacks
			if c.page(ctx, name, &signs) == nil {
				break
			}
		}
	}
	switch {
	case signs.Paths["/load_model"] != nil && served.Status != nil:
		return "transformers"
	case signs.Version != "":
		return "ollama"
	}
	return "openai"
}

// NewProfile spells out every sampling field, since a server fills those left out with
// defaults of its own or the model's, which cut off the tail of the distribution.
func NewProfile(m plan.Model, dialect string, atOpenAI bool) Profile {
	p := Profile{Dialect: dialect, MaxChoices: maxChoices, seeded: !slices.Contains(m.Omit, "seed")}
	fields := map[string]any{"model": m.ID, "max_tokens": m.MaxTokens, "top_p": 1, "presence_penalty": 0, "frequency_penalty": 0}
	template := map[string]any{"enable_thinking": *m.Thinking}
	if !*m.Thinking { // a stop would also match inside reasoning
		fields["stop"] = []string{"\n"}
	}
	if m.Effort != "" {
		fields["reasoning_effort"], template["reasoning_effort"] = m.Effort, m.Effort
	}
	switch dialect {
	case "vllm":
		fields["watermarking"] = false
		fallthrough
	case "sglang":
		maps.Copy(fields, map[string]any{"top_k": -1, "min_p": 0, "repetition_penalty": 1})
	case "llamacpp":
		maps.Copy(fields, map[string]any{"top_k": -1, "min_p": 0, "repeat_penalty": 1, "typical_p": 1, "top_n_sigma": -1,
			"xtc_probability": 0, "dry_multiplier": 0, "mirostat": 0, "dynatemp_range": 0})
	case "transformers": // greedy at any temperature, unless told to sample
		fields["generation_config"] = `{"do_sample":true,"top_k":0,"min_p":0.0,"typical_p":1.0,"repetition_penalty":1.0,"num_beams":1}`
		p.MaxChoices = 1
	case "ollama":
		template, p.MaxChoices = nil, 1
		if !*m.Thinking {
			fields["reasoning_effort"] = "none"
		}
		p.Caveats = append(p.Caveats, "Ollama takes top_k, min_p and repeat_penalty from the Modelfile alone, and by default "+
			"samples from the top 40 tokens; for the whole distribution, set them there to 0, 0 and 1")
	default:
		if atOpenAI {
			delete(fields, "max_tokens")
			fields["max_completion_tokens"] = m.MaxTokens
		} else {
			p.Caveats = append(p.Caveats, "the kind of server is not known, so its own top_k, min_p and repetition penalty may "+
				"narrow the sampling; if it is one of "+strings.Join(plan.Dialects[:len(plan.Dialects)-1], ", ")+", set dialect in "+plan.File)
		}
		if !m.Family("qwen") {
			template = nil
		}
	}
	if template != nil && !m.Family("stral") { // Mistral's tokenizers refuse template arguments
		fields["chat_template_kwargs"] = template
	}
	for _, name := range m.Omit {
		delete(fields, name)
		p.Caveats = append(p.Caveats, fmt.Sprintf("%s is omitted, so the server chooses it", name))
	}
	if slices.Contains(m.Omit, "n") {
		p.MaxChoices = 1
	}
	p.Settings, _ = json.Marshal(fields) // plain values always encode
	return p
}
