package analysis

import "slices"

// vocabulary is the union of the norms' fitted words, sorted bytewise.
type vocabulary struct {
	words []string
	// own[norm][word] is the word's index in that norm, or -1; shared is the inverse.
	own, shared [][]int32
}

// Words lists every word that is fitted on some norm, sorted bytewise.
func (s *Study) Words() []string { return s.vocabulary().words }

func newVocabulary(list []*Norm) *vocabulary {
	v := &vocabulary{}
	for _, n := range list {
		v.words = union(v.words, n.Fitted.Words)
	}
	for _, n := range list {
		own, shared := slices.Repeat([]int32{-1}, len(v.words)), make([]int32, 0, len(n.Fitted.Words))
		for i, word := range v.words {
			if next := len(shared); next < len(n.Fitted.Words) && n.Fitted.Words[next] == word {
				own[i], shared = int32(next), append(shared, int32(i))
			}
		}
		v.own, v.shared = append(v.own, own), append(v.shared, shared)
	}
	return v
}

func union(a, b []string) []string {
	if len(a) == 0 || slices.Equal(a, b) {
		return b
	}
	merged := make([]string, 0, max(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			merged, a, b = append(merged, a[0]), a[1:], b[1:]
		case a[0] < b[0]:
			merged, a = append(merged, a[0]), a[1:]
		default:
			merged, b = append(merged, b[0]), b[1:]
		}
	}
	return append(append(merged, a...), b...)
}
