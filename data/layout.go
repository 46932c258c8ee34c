package data

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"idio/data/norms"
	"idio/data/sheet"
)

// role is what a column means.
type role int

const (
	roleModel role = iota
	roleNorm
	roleWord
	roleRating
	roleRep
	roleCondition
	roleReply
	roleValid   // whether the file's makers kept the rating
	roleAttempt // above 0 for a retry
	roleCleaned // the authors' first reading of the reply
	roleText    // the reply again, to be shown
	roles
)

// Roles are the columns that a Map can assign.
var Roles = []string{"model", "norm", "word", "rating", "rep", "condition", "reply"}

// columnNames are the headers that each role goes by, best first.
var columnNames = [roles][]string{
	roleModel: {"model", "model_key"}, roleNorm: {"norm"}, roleWord: {"word"},
	roleRating: {"rating", "rating_val", "cleaned_rating"}, roleRep: {"rep", "repetition"},
	roleCondition: {"condition", "temperature"}, roleReply: {"reply", "raw_response"},
	roleValid: {"is_effective_valid"}, roleAttempt: {"retry_attempt"}, roleCleaned: {"cleaned_rating"},
}

// layout says where each role's values come from in one table.
type layout struct {
	column   [roles]int    // -1 for none
	constant [roles]string // for all rows, where there is no column
	dialect
}

// dialect is what the meaning of a value depends on, besides its role.
type dialect struct {
	origin      origin
	separator   byte   // of a text table; 0 where values come typed
	header      string // of the rating column, by which a repeated header row is known
	temperature bool   // the condition column holds temperatures
}

func (l *layout) has(r role) bool { return l.column[r] >= 0 }

// errNotRatings marks a table that is something else, and so is passed over in a folder.
var errNotRatings = errors.New("no rating column")

// newLayout assigns roles by the user's map, then by the header, then by the file's path.
func newLayout(path string, header []string, mapped map[string]string) (*layout, error) {
	l := &layout{}
	for r := range roles {
		names := columnNames[r]
		if int(r) < len(Roles) {
			if name, ok := mapped[Roles[r]]; ok {
				if value, constant := strings.CutPrefix(name, ":"); constant || name == "" {
					l.column[r], l.constant[r] = -1, value
					continue
				}
				names = []string{name}
			}
			l.constant[r] = partition(path, names[0])
		}
		var err error
		if l.column[r], err = sheet.Find(header, names...); err != nil {
			return nil, err
		}
	}
	for r, name := range Roles { // a column that the map assigns has no other role
		for other := range roles {
			if mapped[name] != "" && other != role(r) && l.column[other] == l.column[r] {
				l.column[other] = -1
			}
		}
	}
	if l.has(roleRating) {
		l.header = header[l.column[roleRating]]
	}
	l.temperature = l.has(roleCondition) && sheet.Key(header[l.column[roleCondition]]) == "temperature"
	l.column[roleText] = l.column[roleReply]
	l.applyFileName(path, mapped)
	if !l.has(roleNorm) && l.constant[roleNorm] == "" && mapped["norm"] == "" {
		if name := shardNorm(path); (norms.Catalogue{}).Get(name).Declared() {
			l.constant[roleNorm] = name
		} else if len(mapped) > 0 {
			l.constant[roleNorm] = l.header
		}
	}
	return l, l.check(header, mapped)
}

// partition returns the value that a folder named key=value gives to the files below it.
func partition(path, key string) string {
	for _, folder := range slices.Backward(strings.Split(filepath.Dir(path), string(filepath.Separator))) {
		if name, value, ok := strings.Cut(folder, "="); ok && sheet.Key(name) == sheet.Key(key) {
			if plain, err := url.PathUnescape(value); err == nil {
				return plain
			}
			return value
		}
	}
	return ""
}

func (l *layout) check(header []string, mapped map[string]string) error {
	columns := sheet.List(header)
	if !l.has(roleRating) && !l.has(roleReply) {
		return fmt.Errorf("%w%s among %s; name it with --map rating=COLUMN, or reshape a wide table (a column per model) to one row per rating",
			errNotRatings, called(mapped["rating"]), columns)
	}
	for r, name := range Roles {
		needed := role(r) <= roleWord || mapped[name] != ""
		if needed && !l.has(role(r)) && l.constant[r] == "" {
			return fmt.Errorf("no %s column%s among %s; name it with --map %[1]s=COLUMN, or give all rows one value with --map %[1]s=:VALUE",
				name, called(mapped[name]), columns)
		}
	}
	return nil
}

func called(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf(" called %q", name)
}

// CheckMap reports a key that is no role.
func CheckMap(mapped map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(mapped)) {
		if !slices.Contains(Roles, key) {
			return fmt.Errorf("--map takes ROLE=COLUMN, and %q is not one of %s", key, strings.Join(Roles, ", "))
		}
	}
	return nil
}
