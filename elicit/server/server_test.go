package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"idio/data/plan"
)

func TestDiscover(t *testing.T) {
	listing := func(fields string) string { return `{"data":[{` + fields + `}]}` }
	for _, c := range []struct {
		pages         map[string]string
		dialect       string
		choices       int
		field, caveat string
	}{
		{map[string]string{"/v1/models": listing(`"id":"m","owned_by":"vllm"`)}, "vllm", 128, `"top_k":-1`, ""},
		{map[string]string{"/v1/models": listing(`"id":"m","owned_by":"sglang"`), "/get_server_info": `{"enable_deterministic_inference":true}`},
			"sglang", 1, `"repetition_penalty":1`, ""},
		{map[string]string{"/v1/models": listing(`"id":"m.gguf","owned_by":"llamacpp"`), "/props": `{"total_slots":4}`},
			"llamacpp", 4, `"repeat_penalty":1`, ""},
		{map[string]string{"/v1/models": listing(`"id":"m:latest","owned_by":"library"`), "/api/version": `{"version":"1"}`},
			"ollama", 1, `"reasoning_effort":"none"`, "Modelfile"},
		{map[string]string{"/v1/models": listing(`"id":"m","status":{}`), "/openapi.json": `{"paths":{"/load_model":{}}}`},
			"transformers", 1, `\"do_sample\":true`, ""},
		{nil, "openai", 128, `"top_p":1`, "not known"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if c.pages[r.URL.Path] == "" {
				w.WriteHeader(http.StatusNotFound)
			}
			_, _ = fmt.Fprint(w, c.pages[r.URL.Path])
		}))
		p, err := NewClient(server.URL, plan.Model{ID: "m", Thinking: new(false)}).Discover(t.Context())
		server.Close()
		caveats := strings.Join(p.Caveats, "")
		if err != nil || p.Dialect != c.dialect || p.MaxChoices != c.choices || !strings.Contains(string(p.Settings), c.field) ||
			!strings.Contains(caveats, c.caveat) || (caveats == "") != (c.caveat == "") {
			t.Errorf("%s: got %s, %d, %s, %q, %v", c.dialect, p.Dialect, p.MaxChoices, p.Settings, caveats, err)
		}
	}
}

func TestSettingsOfAThinkingModelAtOpenAI(t *testing.T) {
	m := plan.Model{ID: "o", Thinking: new(true), Effort: "low", MaxTokens: 4096, Omit: []string{"seed", "top_p"}}
	got := string(NewProfile(m, "openai", true).Body(Request{Prompt: "\"é\"\n", Temperature: 1, Seed: 5, N: 1}))
	const want = `{"frequency_penalty":0,"max_completion_tokens":4096,"model":"o","presence_penalty":0,"reasoning_effort":"low",` +
		`"temperature":1,"messages":[{"role":"user","content":"\"é\"\n"}]}`
	if got != want {
		t.Error(got)
	}
}

func TestOpenAIsKeyGoesNowhereElse(t *testing.T) {
	t.Setenv("IDIO_API_KEY", "")
	t.Setenv("OPENAI_API_KEY", "k")
	for endpoint, want := range map[string]string{"https://api.openai.com/v1": "k", "http://[::1]:1": "k", "https://example.org/v1": ""} {
		if got := NewClient(endpoint, plan.Model{}).key; got != want {
			t.Errorf("%s would get the key %q", endpoint, got)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"2": 2 * time.Second, "Mon, 01 Jan 2001 00:00:30 GMT": 30 * time.Second, "-1": 0, "NaN": 0, "soon": 0, "1e99": time.Hour,
	} {
		if got := retryAfter(http.Header{"Retry-After": {value}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}}); got != want {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}
