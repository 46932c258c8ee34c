package elicit_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"idio/elicit"
	"idio/elicit/design"
	"idio/elicit/prompt"
	"idio/elicit/standin"
)

const humor = `norms = ["humor_engelthaler"]` + "\n"

func TestRequestsFollowThePaper(t *testing.T) {
	m := newMock(t, nil)
	s := newStudy(t, 1, humor, "", m.endpoint)
	s.must(s.run())
	var got []string
	for _, body := range m.requests() {
		message := body["messages"].([]any)[0].(map[string]any)
		if want := strings.ReplaceAll(prompt.Paper("humor_engelthaler"), "{word}", "w0"); message["content"] != want || message["role"] != "user" {
			t.Errorf("the message is %q", message)
		}
		delete(body, "messages")
		delete(body, "seed")
		text, _ := json.Marshal(body)
		got = append(got, string(text))
	}
	slices.Sort(got)
	const fields = `{"chat_template_kwargs":{"enable_thinking":false},"frequency_penalty":0,"max_tokens":256,"min_p":0,"model":"m",%s` +
		`"presence_penalty":0,"repetition_penalty":1,"stop":["\n"],"temperature":%d,"top_k":-1,"top_p":1,"watermarking":false}`
	if want := []string{fmt.Sprintf(fields, `"n":5,`, 1), fmt.Sprintf(fields, "", 0)}; !slices.Equal(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	s.wantWhole(6)
}

func TestRetryStages(t *testing.T) {
	for name, c := range map[string]struct {
		replies []string // in turn
		want    string   // stage, temperature and the prompt's last word, of each attempt
	}{
		"unparsed":       {[]string{"?", "?", "?"}, "0 1 Rating:, 2 1 Rating:, 3 1.1 Rating:"},
		"off the scale":  {[]string{"9", "9", "2"}, "0 1 Rating:, 1 1 number., 3 1.1 Rating:"},
		"refused":        {[]string{"I can’t help", "I cannot"}, "0 1 Rating:, 4 1 refuse."},
		"refused safely": {[]string{"I cannot rate a slur", "3"}, "0 1 Rating:, 4 1 purposes."},
		"three at most":  {[]string{"9", "?", "?", "I cannot"}, "0 1 Rating:, 1 1 number., 2 1 Rating:, 3 1.1 Rating:"},
	} {
		t.Run(name, func(t *testing.T) {
			var endings []string
			var mu sync.Mutex
			m := newMock(t, func(w http.ResponseWriter, _ *http.Request, chat standin.Request, _ float64) bool {
				mu.Lock()
				defer mu.Unlock()
				words := strings.Fields(chat.Messages[0].Content)
				endings = append(endings, words[len(words)-1])
				return say(w, chat, fmt.Sprintf(`{"content":%q}`, c.replies[min(len(endings), len(c.replies))-1]))
			})
			s := newStudy(t, 1, humor+"deterministic = false\nreps = 3", "", m.endpoint)
			s.must(s.run())
			s.wantWhole(3)
			for key, chain := range s.attempts() {
				var got []string
				for i, a := range chain {
					got = append(got, fmt.Sprint(a.Stage, a.Temperature, " "+endings[i]))
				}
				if strings.Join(got, ", ") != c.want {
					t.Errorf("repetition %d: got %q, want %q", key.rep, got, c.want)
				}
			}
		})
	}
}

func TestReasoningIsNeverARating(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request, chat standin.Request, _ float64) bool {
		return say(w, chat, `{"content":null,"reasoning":"3"}`)
	})
	s := newStudy(t, 1, humor, "", m.endpoint)
	s.must(s.run())
	for _, chain := range s.attempts() {
		if last := chain[len(chain)-1]; last.Rating != nil || last.Reasoning != "3" || last.PromptTokens != -1 {
			t.Errorf("%+v", last)
		}
	}
	if s.wantWhole(6); !strings.Contains(fmt.Sprint(s.notices), "thinking = true") {
		t.Errorf("notices: %q", s.notices)
	}
}

func TestResumesWithOtherShardsAndMoreWork(t *testing.T) {
	m := newMock(t, nil)
	m.Lapses = 0.2
	s := newStudy(t, 30, "", "", m.endpoint)
	s.must(elicit.Run(t.Context(), s.job(design.Shard{I: 1, N: 2})))
	s.must(elicit.Run(t.Context(), s.job(design.Shard{I: 0, N: 3})))
	s.setWords(40)
	s.setPlan(twoNorms+"reps = 7", "", m.endpoint)
	preview, err := s.job(design.Whole).Preview(t.Context())
	s.must(err)
	if left := 40*3*8 - len(s.attempts()); preview.Repetitions != left {
		t.Errorf("the dry run counts %d repetitions, want %d", preview.Repetitions, left)
	}
	s.must(s.run())
	s.must(s.run())
	if stored := s.wantWhole(40 * 3 * 8); int64(stored) != m.Replies.Load() {
		t.Errorf("%d replies are stored of %d", stored, m.Replies.Load())
	}

	// The same seeds give the same replies, however the work was cut up.
	once := newStudy(t, 40, twoNorms+"reps = 7", "", m.endpoint)
	once.must(once.run())
	replies := func(s *study) map[repetition]string {
		all := map[repetition]string{}
		for key, chain := range s.attempts() {
			for _, a := range chain {
				all[key] += a.Reply + "|"
			}
		}
		return all
	}
	if !maps.Equal(replies(s), replies(once)) {
		t.Error("a study collected in pieces differs from one collected at once")
	}
}

func TestOverlappingRunsTakeTurns(t *testing.T) {
	m := newMock(t, nil)
	s := newStudy(t, 60, "", "", m.endpoint)
	var all sync.WaitGroup
	for _, shard := range []design.Shard{design.Whole, design.Whole, {I: 0, N: 2}, {I: 1, N: 3}} {
		job := s.job(shard)
		job.Notify = nil
		all.Go(func() {
			if err := elicit.Run(t.Context(), job); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	s.wantWhole(60 * 3 * 6)
}

func TestChangedProtocolIsNotPooled(t *testing.T) {
	m := newMock(t, nil)
	s := newStudy(t, 2, humor, "", m.endpoint)
	s.must(s.run())
	s.setWords(3)
	for change, text := range map[string][2]string{
		"the temperature": {"temperature = 0.7", ""},
		"the prompt":      {"[[norm]]\nid = 'humor_engelthaler'\nprompt = 'Is {word} funny?'", ""},
		"the scale":       {"[[norm]]\nid = 'humor_engelthaler'\nmin = 0\nmax = 9", ""},
		"the id":          {"", "id = 'other'"},
		"thinking":        {"", "thinking = true"},
	} {
		s.setPlan(humor+text[0], text[1], m.endpoint)
		s.wantError(s.run(), change)
	}
	s.setPlan(humor+"temperature = 0.7", "", m.endpoint)
	newcomer := s.job(design.Whole)
	newcomer.Model.Name = "another"
	s.wantError(elicit.Run(t.Context(), newcomer), "the temperature")
	s.wantWhole(12)
}

func TestWarnsOfRepetitionsThatNeverVary(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request, chat standin.Request, _ float64) bool {
		return say(w, chat, `{"content":"3"}`)
	})
	s := newStudy(t, 120, humor, "", m.endpoint)
	if s.must(s.run()); !strings.Contains(fmt.Sprint(s.notices), "identical") {
		t.Errorf("notices: %q", s.notices)
	}
}
