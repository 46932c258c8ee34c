package data

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"idio/data/memo"
	"idio/data/norms"
	"idio/data/sheet"
)

// origin tells the files of the authors' pipeline from plain tables.
type origin uint8

const (
	plainTable   origin = iota
	rawReplies          // as their runs write them
	cleanReplies        // after their post-processing
	normShard           // their ratings of one norm, without replies
	elicited            // idio's own journal
)

var (
	rawName = regexp.MustCompile(`^(.+?)_(?:offline_temp(\d+(?:\.\d+)?)|(vllm|hf|mock)_batched)(?:_hitemp|_shard\d+of\d+|_recovery(?:_\d+)*)*$`)
	// The name of a clean file, or of a plain table of one condition.
	cleanName = regexp.MustCompile(`^(.+)_(stochastic|deterministic)$`)
)

// stem is a file's name without its endings.
func stem(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func shardNorm(path string) string {
	return strings.TrimSuffix(strings.TrimPrefix(stem(path), "master_data_"), "_sim_ready")
}

func isRecovery(path string) bool { return strings.Contains(filepath.Base(path), "_recovery") }

// rawRun reads the model and temperature from the name of a raw file.
func rawRun(path string) (model string, temperature float64, ok bool) {
	match := rawName.FindStringSubmatch(stem(path))
	if match == nil {
		return "", 0, false
	}
	if strings.Contains(match[0][len(match[1]):], "_hitemp") {
		temperature = 1
	}
	if match[2] != "" {
		temperature, _ = strconv.ParseFloat(match[2], 64) // the pattern admits only numbers
	}
	return match[1], temperature, true
}

// applyFileName finds the table's origin, and takes model and condition from the file's name
// where the authors keep them there: their retries log other temperatures than the run's.
func (l *layout) applyFileName(path string, mapped map[string]string) {
	switch {
	case l.has(roleReply) && l.has(roleCleaned) && l.column[roleCleaned] == l.column[roleRating]:
		l.origin, l.column[roleCleaned] = rawReplies, -1
	case l.has(roleReply) && l.has(roleCleaned):
		l.origin = cleanReplies
	case sheet.Key(l.header) == "rating_val":
		l.origin = normShard
	}
	set := func(r role, value string) {
		if _, chosen := mapped[Roles[r]]; !chosen {
			l.column[r], l.constant[r] = -1, value
			l.temperature = l.temperature && r != roleCondition
		}
	}
	if model, temperature, ok := rawRun(path); ok && l.fromProtocol() {
		set(roleModel, model)
		set(roleCondition, norms.Stochastic)
		if temperature == 0 {
			set(roleCondition, norms.Deterministic)
		}
	} else if match := cleanName.FindStringSubmatch(stem(path)); match != nil {
		if l.temperature || !l.has(roleCondition) {
			set(roleCondition, match[2])
		}
		if l.fromProtocol() {
			set(roleModel, match[1])
		}
	}
}

func (d dialect) fromProtocol() bool {
	return d.origin == rawReplies || d.origin == cleanReplies || d.origin == elicited
}

// decodeReply undoes what the authors' logger does to a reply: a retry's prefix and JSON quoting.
func decodeReply(text []byte) (reply string, retry bool) {
	strip := func(text []byte) []byte {
		for bytes.HasPrefix(text, []byte("[RETRY")) {
			_, text, _ = bytes.Cut(text, []byte("]"))
			text, retry = bytes.TrimLeft(text, " "), true
		}
		return text
	}
	if text = strip(text); len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' {
		if inner := text[1 : len(text)-1]; bytes.IndexByte(inner, '\\') < 0 {
			text = strip(inner)
		} else if json.Unmarshal(text, &reply) == nil {
			text = strip([]byte(reply))
		}
	}
	return string(text), retry
}

// The positions in a raw row: five fields, the reply, its cleaned text and rating, the
// temperature, and in newer rows the attempt's number and type.
const (
	rawReplyAt   = 5
	rawMinFields = 9
	rawMaxFields = 11
)

// legacyRows reports whether a table of this width has the authors' own order of columns.
func (l *layout) legacyRows(width int) bool {
	return l.origin == rawReplies && l.column[roleReply] == rawReplyAt && width >= rawMinFields && width <= rawMaxFields
}

// rawFields finds the fields of a raw row whose shape need not match the header: older
// rows lack the last fields, and may have bare commas in the reply.
func rawFields(b *sheet.Block, from, to int32) (fields [rawMaxFields]memo.Span) {
	tail, last := int32(3), sheet.Unquote(b.Field(to-1))
	switch {
	case to-from > 10 && (len(last) == 0 || last[0] > '9'):
		tail = 5
	case to-from > 9 && len(last) == 1:
		tail = 4
	}
	for i := range rawReplyAt + 1 + tail {
		k := from + i
		if i > rawReplyAt {
			k = to - tail + i - rawReplyAt - 1
		}
		fields[i] = memo.Span{From: b.Ends[k] + 1, To: b.Ends[k+1]}
	}
	fields[rawReplyAt].To = b.Ends[to-tail]
	return fields
}

// votes counts a clean file's arousal rows that tell whether its ratings are stored reflected.
type votes struct{ same, mirrored, other int }

func (v *votes) add(more votes) {
	v.same, v.mirrored, v.other = v.same+more.same, v.mirrored+more.mirrored, v.other+more.other
}

// reflected decides for one file. Where its own rows don't tell, as for gpt-oss, whose
// first reading is often of its reasoning, the other files decide.
func (v votes) reflected(all votes) bool {
	if 5*max(v.same, v.mirrored) <= 4*(v.same+v.mirrored+v.other) {
		v = all
	}
	return v.mirrored > v.same
}

// choose drops the files that hold the same ratings as others: an output folder of the
// authors' pipeline has each rating raw, clean and in a norm's shard.
func (s *session) choose(files []*input) ([]*input, error) {
	files, err := s.chooseTemperature(files)
	if err != nil {
		return nil, err
	}
	best, shards := map[string]*input{}, false
	rank := func(f *input) int {
		switch {
		case f.layout.fromProtocol() && (f.layout.origin == cleanReplies) == s.AsPublished:
			return 0
		case f.layout.fromProtocol(), f.layout.separator == 0:
			return 1
		case f.layout.has(roleValid):
			return 2
		}
		return 3
	}
	key := func(f *input) string {
		switch l := f.layout; {
		case l.origin == normShard && s.catalogue.Get(shardNorm(f.path)).Declared():
			return shardNorm(f.path)
		case l.origin != elicited && l.fromProtocol() && l.constant[roleModel] != "":
			return l.constant[roleModel] + "\n" + l.constant[roleCondition]
		case l.origin == plainTable && !l.has(roleRep):
			return filepath.Join(filepath.Dir(f.path), stem(f.path)) // one table in two formats
		}
		return f.path
	}
	for _, f := range files {
		if other := best[key(f)]; other == nil || rank(f) < rank(other) {
			best[key(f)] = f
		}
		shards = shards || f.layout.origin == normShard
	}
	var passed []string
	files = slices.DeleteFunc(files, func(f *input) bool {
		l, first := f.layout, best[key(f)]
		stochastic := l.fromProtocol() && l.constant[roleCondition] == norms.Stochastic
		// Tables of one name in different folders, or that the user named, are not taken for copies.
		copied := !l.fromProtocol() && !f.named && filepath.Base(f.path) != filepath.Base(first.path)
		if copied || l.origin != first.layout.origin || s.AsPublished && shards && stochastic && l.origin == rawReplies {
			passed = append(passed, f.path)
			return true
		}
		if stochastic {
			s.fromReplies[l.constant[roleModel]] = true
		}
		if match := rawName.FindStringSubmatch(stem(f.path)); match != nil && match[3] == "mock" {
			s.summary.Simulated = true
		}
		return false
	})
	s.passOver(passed, "the same ratings are in other files")
	if shards && len(s.fromReplies) > 0 {
		s.notice("per-norm files are used only for models that have no file of replies")
	}
	// A recovery run makes up for earlier failures, so its rows come after them.
	slices.SortStableFunc(files, func(a, b *input) int { return cmp.Compare(btoi(isRecovery(a.path)), btoi(isRecovery(b.path))) })
	return files, nil
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// chooseTemperature keeps one sampling temperature, since runs at two must not be pooled.
func (s *session) chooseTemperature(files []*input) ([]*input, error) {
	of := func(f *input) float64 {
		_, temperature, _ := rawRun(f.path)
		return temperature * float64(btoi(f.layout.origin == rawReplies))
	}
	found := map[float64]bool{}
	for _, f := range files {
		found[of(f)] = true
	}
	delete(found, 0)
	want := cmp.Or(s.Temperature, 1)
	if len(found) == 0 || len(found) == 1 && s.Temperature == 0 {
		return files, nil
	}
	if !found[want] {
		return nil, fmt.Errorf("the raw files were sampled at temperatures %v; choose one with --sampled-at", slices.Sorted(maps.Keys(found)))
	}
	var passed []string
	files = slices.DeleteFunc(files, func(f *input) bool {
		other := of(f) != 0 && of(f) != want || want != 1 && f.layout.origin != rawReplies && f.layout.origin != plainTable
		if other {
			passed = append(passed, f.path)
		}
		return other
	})
	s.passOver(passed, fmt.Sprintf("not sampled at temperature %g; --sampled-at chooses another", want))
	return files, nil
}
