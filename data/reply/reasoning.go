package reply

import "strings"

// gpt-oss opens its answer with a channel marker, which offline vLLM prints without its special tokens.
var finalMarkers = []string{"assistantfinal", "<|channel|>final<|message|>"}

var thinkingTags = [][2]string{
	{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<reasoning>", "</reasoning>"},
	{"[THINK]", "[/THINK]"}, {"<|channel>thought", "<channel|>"},
}

// finalAnswer drops a reply's reasoning. Reasoning that never ends leaves nothing.
func finalAnswer(text string) string {
	if len(text) < len("<think>") {
		return text
	}
	for _, marker := range finalMarkers {
		for found := true; found; {
			var after string
			if _, after, found = strings.Cut(text, marker); found {
				text = after
			}
		}
	}
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "analysis") || strings.HasPrefix(start, "<|channel|>") {
		return ""
	}
	for _, tags := range thinkingTags {
		text = withoutBlock(text, tags[0], tags[1])
	}
	return text
}

// withoutBlock cuts from the first opening tag to the last closing one. Many chat
// templates put the opening tag in the prompt, so a block may start with the reply.
func withoutBlock(text, opener, closer string) string {
	if strings.Contains(text, closer) {
		first, _, _ := strings.Cut(text, closer)
		before, _, opened := strings.Cut(first, opener)
		text = text[strings.LastIndex(text, closer)+len(closer):]
		if opened && strings.TrimSpace(before) != "" {
			text = before + "\n" + text
		}
	}
	if strings.Contains(text, opener) {
		return ""
	}
	return text
}
