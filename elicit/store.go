package elicit

import (
	"strings"
	"time"

	"idio/data/journal"
	"idio/data/reply"
	"idio/elicit/design"
	"idio/elicit/prompt"
	"idio/elicit/telemetry"
)

// cell follows the first attempts at one word and question, to see whether they vary.
type cell struct {
	left, valid int
	first       float64
	varied      bool
}

func (c *cell) observe(answer reply.Answer, counts *telemetry.Counts) {
	if answer.Kind == reply.Rating {
		if c.valid++; c.valid == 1 {
			c.first = answer.Value
		}
		c.varied = c.varied || answer.Value != c.first
	}
	if c.left--; c.left == 0 && c.valid > 1 {
		counts.Repeated++
		if c.varied {
			counts.Varied++
		}
	}
}

// store journals the replies to a request, and queues what they leave to be done.
func (c *collector) store(r result) (err error) {
	got, latency := len(r.response.Choices), r.at.Sub(r.sent)
	c.answered, c.downSince = c.answered+1, time.Time{}
	r.replica.answered(r.N, got, latency, r.at)
	if c.enqueue(r.then); got < r.N {
		c.ready = append(c.ready, r.after(got))
	}
	question, queued := c.Design.Questions[r.Question], len(c.ready)
	a := journal.Attempt{
		Word: c.Design.Words[r.Word].Text, Attempt: r.Step.Attempt, Stage: r.Step.Stage,
		Temperature: r.request.Temperature, Endpoint: r.replica.client.Endpoint, Time: r.at.UnixMilli(),
		Latency: float64(latency.Microseconds()) / 1000, Choices: got,
		PromptTokens: r.response.PromptTokens, CompletionTokens: r.response.CompletionTokens,
	}
	for i, choice := range r.response.Choices {
		a.Rep, a.Seed = max(r.Rep+i, 1), r.request.Seed+int64(i)
		a.Reply, a.Reasoning, a.Finish = choice.Text, choice.Reasoning, choice.Finish
		answer := a.Answer().On(question.Norm)
		next, retry := r.Step.Next(answer.Kind)
		a.Outcome, a.Settled, a.Rating = answer.Kind.String(), !retry, nil
		if answer.Kind == reply.Rating {
			a.Rating = &answer.Value
		}
		if err := c.journal.Add(c.seriesOf(r.Ask), c.settings, &a); err != nil {
			return err
		}
		ask := design.Ask{Question: r.Question, Word: r.Word, Rep: r.Rep + i, N: 1, Step: next}
		if retry && (len(c.ready) == queued || !c.ready[len(c.ready)-1].Absorb(ask)) {
			c.ready = append(c.ready, task{Ask: ask})
		}
		if !*c.Model.Thinking && answer.Kind == reply.Unparsed && (a.Reasoning != "" || strings.Contains(a.Reply, "<think>")) {
			c.notify("it reasons before it answers, and the newline stop cuts that off; collect it under a new name with thinking = true")
		}
		c.recorder.Update(func(h *telemetry.Heartbeat) { c.count(h, &r, &a, answer, i == 0) })
	}
	return nil
}

// count books one reply, and its request along with the first.
func (c *collector) count(h *telemetry.Heartbeat, r *result, a *journal.Attempt, answer reply.Answer, first bool) {
	question, counts := c.Design.Questions[r.Question].ID, &h.Run
	counts.Replies++
	if first {
		counts.Latency.Observe(r.at.Sub(r.sent))
		if a.CompletionTokens >= 0 {
			counts.Tokens, counts.Metered = counts.Tokens+a.CompletionTokens, counts.Metered+1
		}
	}
	if a.Stage == prompt.First {
		r.cell.observe(answer, counts)
	} else {
		counts.Retries++
	}
	if a.Settled {
		counts.Settled++
		h.Done[question][c.Shard.I]++
	}
	if answer.Kind == reply.Rating {
		return
	}
	if counts.AddInvalid(answer.Kind); a.Settled {
		counts.GivenUp++
	}
	h.Failures = append(h.Failures, telemetry.NewFailure(r.at, h.Model, question, a.Word, a.Reply, answer.Kind))
}
