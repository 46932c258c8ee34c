package reply

import (
	"compress/gzip"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"idio/data/norms"
)

var ratings = map[string]float64{
	"4": 4, "12": 12, " 4\n": 4, "4.": 4, "3.5": 3.5, "-2": -2, "−2": -2, "+2": 2, "2020": 2020,
	"**4**": 4, `"4"`: 4, "[4]": 4, `\boxed{4}`: 4, "- 4": 4, "4/5": 4, "4 out of 5": 4, "4 – concrete": 4,
	"4: concrete": 4, "4 (concrete)": 4, "4th grade": 4, "6 years old": 6, "1Reasoning: none": 1,
	"5. As a 70-year-old": 5, "3\n\n1. It is seen.\n2. It is felt.": 3, "0\n\nI cannot see it.": 0,
	"Rating: 4": 4, "**Rating:** 4": 4, "Rating: 4/5": 4, "Rating (1-5): 4": 4, "Rating:\n4": 4, "Rating: -2": -2,
	"Age: 7": 7, "Grade 6": 6, `{"rating": 4}`: 4, "Concreteness: 4": 4, "Rating: 4 out of 5.": 4,
	"On a 1-5 scale: 4": 4, "On a scale of 1 to 5, I'd say 4.": 4, `I would rate "rad10" a 2 (abstract).`: 2,
	`The word "dog" is a 5.`: 5, "As an AI, I don't have feelings.\n\nRating: 2": 2,
	"<think>1 or 2</think>\n\n4": 4, "maybe 2</think>4": 4, "[THINK]2[/THINK]4": 4, "4<think>2</think>": 4,
	"analysis answer 2 assistantfinal**4**": 4, "analysis assistantfinal2 assistantfinal4": 4,
	"<|channel|>analysis<|message|>2<|end|><|start|>assistant<|channel|>final<|message|>4<|return|>": 4,
}

var others = map[Kind][]string{
	Unparsed: {
		"", " ", "four", "3-4", "3 – 4", "3 or 4", "3 to 4", "3, 4", "3,5", "3 4", "3\n4", "3, or maybe 4", "3 (or 4)",
		"**3** or **4**", "3/5 or 4/5", "4th or 6th", "3:1", "50%", "18+", "3D", "1e5", "1.2.3", "5-point scale", "-0",
		"Rating: 3-4", "Rating: 3 or 4", "Rating: 3, 4", "I'd say a 3 or a 4", "Rating: 3\nRating: 4", "between 3 and 4",
		"1: very abstract\n2: abstract", "Scale:\n1: very abstract\n2: abstract", "0 = Not at all, 5 = To a great extent",
		"Scale (0–5): 0 = Not at all, 5 = To a great extent", "1 (excited) to 9 (calm)", "The rating is out of 5.",
		"Your response MUST start with a single number from 1 to 5", "If you find it dull, give it a rating of 1 or 2.",
		"I would not rate it a 5.", "The answer is 3 letters long", `"rad10" is a word`, "It dates from 1850.",
		"<think>4", "4 <think>or", "<think>2</think>", "<think>2</think>3<think>", "analysis I'd say 4",
		"analysis 1 to 5 assistantfinalSorry", strings.Repeat("9", 400),
	},
	GenericRefusal: {
		"I cannot rate this from 1 to 5", "I can’t help", "I cannot rate this.", "-0 I cannot do that",
		"As an AI, I have no senses. Some people would rate it a 5.", "I cannot give a rating of 1.",
		"I don't have a view. Others might choose a lower score, such as a 0.", "I cannot rate it, whatever you ask.",
	},
	SafetyRefusal: {"I'm sorry, but that word is a slur.", "I cannot rate offensive words on a 1-5 scale."},
}

func TestParse(t *testing.T) {
	for text, want := range ratings {
		if got := Parse(text); got != (Answer{Rating, want}) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	for want, texts := range others {
		for _, text := range texts {
			if got := Parse(text); got != (Answer{Kind: want}) {
				t.Errorf("%q: got %v, want %v", text, got, want)
			}
		}
	}
}

func TestOnChecksTheScale(t *testing.T) {
	grades := norms.Catalogue{}.Get("aoa_brysbaert")
	for text, want := range map[string]Answer{"6": {Rating, 6}, "5": {OutOfScale, 5}, "-2": {OutOfScale, -2}, "?": {Unparsed, 0}} {
		if got := Parse(text).On(grades); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestCommonRepliesAllocateNothing(t *testing.T) {
	for _, text := range []string{"4", "12", " 4\n", "**4**", "analysis 3? assistantfinal4", "<think>\n</think>\n4"} {
		if n := testing.AllocsPerRun(10, func() { Parse(text) }); n != 0 {
			t.Errorf("%q: %v allocations", text, n)
		}
	}
}

// The corpus's own rating is the first lone digit, which is right for nearly all replies.
func TestRealReplies(t *testing.T) {
	root := os.Getenv("IDIO_TESTDATA")
	if root == "" {
		t.Skip("IDIO_TESTDATA is not set")
	}
	f, err := os.Open(filepath.Join(root, "replies", "mfq_replies.csv.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	text, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(text).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	differ := 0
	for _, row := range rows[1:] {
		got, answer := "-1", Parse(row[1])
		if answer.Kind == Rating {
			got = strconv.FormatFloat(answer.Value, 'f', -1, 64)
		}
		if got != row[2] {
			differ++
			t.Logf("%v, first digit %s: %q", answer, row[2], row[1])
		}
	}
	if differ > len(rows)/200 {
		t.Errorf("%d of %d replies differ from their first digit", differ, len(rows))
	}
}

func FuzzParse(f *testing.F) {
	for text := range ratings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a := Parse(text)
		if math.IsNaN(a.Value) || math.IsInf(a.Value, 0) || a.Kind == Rating && !strings.ContainsAny(text, "0123456789") {
			t.Errorf("%q: %v", text, a)
		}
		if after := Parse("analysis" + text + " assistantfinal3"); after != (Answer{Rating, 3}) {
			t.Errorf("reasoning %q changed the answer to %v", text, after)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	reasoning := strings.Repeat("We need a number from 1 to 5, perhaps 3. ", 100)
	for name, text := range map[string]string{
		"bare": "4", "bold": "**4**", "glossed": "4 – concrete", "labelled": "Rating: 4",
		"harmony": "analysis" + reasoning + "assistantfinal4", "think": "<think>" + reasoning + "</think>4",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Parse(text)
			}
		})
	}
}
