package prompt

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"idio/data/norms"
)

// A stored study resumes only with the very prompts that it began with.
func TestThePapersPromptsNeverChange(t *testing.T) {
	hash := sha256.New()
	for _, norm := range norms.Paper {
		for _, question := range norms.Questions(norm.ID) {
			text := Paper(question)
			if !strings.Contains(text, `Word: "{word}"`) || !strings.HasSuffix(text, ":") {
				t.Errorf("%s: %q", question, text)
			}
			hash.Write([]byte(text))
		}
	}
	if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != "c9ec09b1793438f0" {
		t.Errorf("the prompts' hash is %s", got)
	}
}

func TestScaleReminder(t *testing.T) {
	got := Step{Attempt: 1, Stage: Scale}.Text("{word}? {word}!", "$1{word}", norms.Norm{Min: 1, Max: 7.5})
	const want = "$1{word}? $1{word}!\n\nYour previous answer was invalid. Please output a single number between 1.0 and 7.5. Output ONLY the number."
	if got != want {
		t.Errorf("%q", got)
	}
}
