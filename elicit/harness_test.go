package elicit_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"idio/data/journal"
	"idio/data/plan"
	"idio/elicit"
	"idio/elicit/design"
	"idio/elicit/standin"
)

// mock is a stand-in model that remembers its requests, and has faults put in front of it.
type mock struct {
	standin.Model
	endpoint string

	mu     sync.Mutex
	fault  fault
	bodies []map[string]any
	random *rand.Rand
}

// fault may answer a request in the model's place. luck is uniform from 0 to 1.
type fault func(w http.ResponseWriter, r *http.Request, chat standin.Request, luck float64) (answered bool)

func newMock(t testing.TB, f fault) *mock {
	m := &mock{Model: standin.Model{Name: "m"}, fault: f, random: rand.New(rand.NewPCG(1, 2))}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.endpoint = server.URL + "/v1"
	return m
}

func (m *mock) setFault(f fault) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fault = f
}

func (m *mock) requests() []map[string]any {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bodies
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(r.Body)
	var chat standin.Request
	var body map[string]any
	if json.Unmarshal(text, &chat) == nil && json.Unmarshal(text, &body) == nil {
		m.mu.Lock()
		m.bodies = append(m.bodies, body)
		f, luck := m.fault, m.random.Float64()
		m.mu.Unlock()
		if f != nil && f(w, r, chat, luck) {
			return
		}
	}
	r.Body = io.NopCloser(bytes.NewReader(text))
	m.Model.ServeHTTP(w, r)
}

func status(w http.ResponseWriter, code int, message string) bool {
	http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, message), code)
	return true
}

// say gives every choice the same message, which is JSON.
func say(w http.ResponseWriter, chat standin.Request, message string) bool {
	choices := strings.Repeat(`,{"finish_reason":"stop","message":`+message+`}`, max(chat.N, 1))
	_, _ = fmt.Fprintf(w, `{"choices":[%s]}`, choices[1:])
	return true
}

func reset(w http.ResponseWriter) bool {
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = connection.Close()
	}
	return true
}

// study is a folder with a plan for the model "m".
type study struct {
	testing.TB
	dir     string
	notices []string
}

const twoNorms = `norms = ["humor_engelthaler", "valence_mohammad"]` + "\n"

func newStudy(t testing.TB, words int, top, model string, endpoints ...string) *study {
	s := &study{TB: t, dir: t.TempDir()}
	s.setWords(words)
	s.setPlan(top, model, endpoints...)
	return s
}

func (s *study) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *study) setWords(n int) {
	var words strings.Builder
	for i := range n {
		fmt.Fprintf(&words, "w%d\n", i)
	}
	s.must(os.WriteFile(filepath.Join(s.dir, "words.txt"), []byte(words.String()), 0o600))
}

func (s *study) setPlan(top, model string, endpoints ...string) {
	list, _ := json.Marshal(append([]string{}, endpoints...))
	text := fmt.Sprintf("words = 'words.txt'\n%s\n[[model]]\nname = 'm'\nendpoints = %s\n%s\n", cmp.Or(top, twoNorms), list, model)
	s.must(os.WriteFile(filepath.Join(s.dir, plan.File), []byte(text), 0o600))
}

func (s *study) job(shard design.Shard) elicit.Job {
	d, err := design.Load(s.dir)
	s.must(err)
	var mu sync.Mutex
	return elicit.Job{Design: d, Model: d.Models[0], Shard: shard, Notify: func(text string) {
		mu.Lock()
		defer mu.Unlock()
		s.notices = append(s.notices, text)
	}}
}

func (s *study) run() error { return elicit.Run(s.Context(), s.job(design.Whole)) }

func (s *study) wantError(err error, text string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		s.Fatalf("got the error %v, want one with %q", err, text)
	}
}

type repetition struct {
	model, question, condition, word string
	rep                              int
}

func (s *study) attempts() map[repetition][]journal.Attempt {
	all, err := journal.List(s.dir)
	s.must(err)
	found := map[repetition][]journal.Attempt{}
	for _, series := range all {
		parts, err := series.Parts(s.dir)
		s.must(err)
		for _, part := range parts {
			s.must(part.Read(&journal.Cursor{}, journal.Everything, func(a *journal.Attempt) {
				key := repetition{series.Model, series.Question, series.Condition, a.Word, a.Rep}
				found[key] = append(found[key], *a)
			}))
		}
	}
	return found
}

// wantWhole checks that the journal has so many repetitions, each as one chain of attempts with
// its own seeds that ends settled. It returns the number of attempts.
func (s *study) wantWhole(repetitions int) (attempts int) {
	s.Helper()
	found, seeds := s.attempts(), map[string]bool{}
	if len(found) != repetitions {
		s.Errorf("the journal has %d repetitions, want %d", len(found), repetitions)
	}
	for key, chain := range found {
		for i, a := range chain {
			seed := fmt.Sprint(key.model, key.question, key.word, " ", a.Seed)
			if a.Attempt != i || a.Settled != (i == len(chain)-1) || a.Rating != nil && !a.Settled || seeds[seed] {
				s.Fatalf("%v has the attempts %+v", key, chain)
			}
			seeds[seed] = true
		}
		attempts += len(chain)
	}
	return attempts
}
