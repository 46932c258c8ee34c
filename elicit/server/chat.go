package server

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/segmentio/encoding/json"
)

// Request is one user message, to be answered N times.
type Request struct {
	Prompt      string
	Temperature float64
	Seed        int64
	N           int
}

// Choice is one reply.
type Choice struct{ Text, Reasoning, Finish string }

// Response holds from 1 to N replies. Token counts are -1 where the server gives none.
type Response struct {
	Choices                        []Choice
	PromptTokens, CompletionTokens int
}

type wireChoice struct {
	Index   int `json:"index"`
	Message *struct {
		Content          string `json:"content"`
		Refusal          string `json:"refusal"`
		Reasoning        string `json:"reasoning"`
		ReasoningContent string `json:"reasoning_content"`
	} `json:"message"`
	Finish string `json:"finish_reason"`
}

// Body is the JSON that is sent for a request.
func (p Profile) Body(r Request) []byte {
	body := make([]byte, 0, len(p.Settings)+len(r.Prompt)+256)
	body = append(body, p.Settings[:len(p.Settings)-1]...)
	body = strconv.AppendFloat(append(body, `,"temperature":`...), r.Temperature, 'f', -1, 64)
	if p.seeded {
		body = strconv.AppendInt(append(body, `,"seed":`...), r.Seed, 10)
	}
	if r.N > 1 {
		body = strconv.AppendInt(append(body, `,"n":`...), int64(r.N), 10)
	}
	body = json.AppendEscape(append(body, `,"messages":[{"role":"user","content":`...), r.Prompt, 0)
	return append(body, "}]}"...)
}

// Chat sends a request. Reasoning that the server sets apart stays apart from the reply.
func (c *Client) Chat(ctx context.Context, p Profile, r Request) (Response, *Error) {
	var wire struct {
		Choices []wireChoice `json:"choices"`
		Usage   struct {
			Prompt     int `json:"prompt_tokens"`
			Completion int `json:"completion_tokens"`
		} `json:"usage"`
	}
	wire.Usage.Prompt, wire.Usage.Completion = -1, -1
	if err := c.call(ctx, c.Endpoint+"/chat/completions", p.Body(r), &wire); err != nil {
		return Response{}, err
	}
	if len(wire.Choices) == 0 {
		return Response{}, c.fail(Broken, "the answer has no choices")
	}
	slices.SortStableFunc(wire.Choices, func(a, b wireChoice) int { return cmp.Compare(a.Index, b.Index) })
	response := Response{make([]Choice, min(len(wire.Choices), r.N)), wire.Usage.Prompt, wire.Usage.Completion}
	for i := range response.Choices {
		m, finish := wire.Choices[i].Message, wire.Choices[i].Finish
		if m == nil || finish == "abort" || finish == "error" {
			return Response{}, c.fail(Broken, "the server broke off a reply")
		}
		response.Choices[i] = Choice{c.redact(cmp.Or(m.Content, m.Refusal)), c.redact(cmp.Or(m.Reasoning, m.ReasoningContent)), c.redact(finish)}
	}
	return response, nil
}
