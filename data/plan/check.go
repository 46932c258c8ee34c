package plan

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"idio/data/norms"
)

// Limits, all far above real use.
const (
	MaxReps     = 1000
	MaxShards   = 1000
	maxBytes    = 4 << 20
	maxEntries  = 1000 // models, or norms
	maxName     = 120  // bytes
	maxInFlight = 1 << 14
	maxPoints   = 10_000 // on a scale of whole numbers
)

// Placeholder stands for the word in a prompt.
const Placeholder = "{word}"

// Dialects are the kinds of server that idio can address in their own terms.
var Dialects = []string{"vllm", "sglang", "llamacpp", "ollama", "transformers", "openai"}

var (
	variable   = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	slurmValue = regexp.MustCompile(`^[\w.,:+@/-]*$`)
	slurmTime  = regexp.MustCompile(`^(\d+-)?\d+(:\d+){0,2}$`)
)

func (p *Plan) check() error {
	switch {
	case p.Reps < 1 || p.Reps > MaxReps:
		return fmt.Errorf("reps runs from 1 to %d, not %d", MaxReps, p.Reps)
	case !(p.Temperature > 0 && p.Temperature <= 2):
		return fmt.Errorf("temperature lies above 0 and up to 2, not %v; deterministic = true asks at 0", p.Temperature)
	case max(len(p.Models), len(p.Own), len(p.Norms)) > maxEntries:
		return fmt.Errorf("a study has at most %d models and %d norms", maxEntries, maxEntries)
	}
	var models, declared []string
	for i, m := range p.Models {
		if err := m.check(); err != nil {
			return fmt.Errorf("[[model]] %d (%s): %w", i+1, m.Name, err)
		}
		models = append(models, m.Name)
	}
	for i, n := range p.Own {
		if err := n.check(); err != nil {
			return fmt.Errorf("[[norm]] %d (%s): %w", i+1, n.ID, err)
		}
		declared = append(declared, n.ID)
	}
	return errors.Join(distinct("model", models), distinct("[[norm]]", declared), distinct("norm", p.Norms), checkAddresses(p.Scrape))
}

// distinct ignores case, as the folders that are named after models and norms do on macOS.
func distinct(kind string, names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[strings.ToLower(name)] {
			return fmt.Errorf("%s %q is listed twice; remove or rename one", kind, name)
		}
		seen[strings.ToLower(name)] = true
	}
	return nil
}

func checkName(key, name string) error {
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%s is one line of 1 to %d bytes", key, maxName)
	}
	return nil
}

// checkAddresses quotes no address that it refuses, since it may hold a key.
func checkAddresses(addresses []string) error {
	for _, address := range addresses {
		u, err := url.Parse(address)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("an address looks like http://127.0.0.1:8000/v1")
		}
		if u.User != nil || u.RawQuery != "" {
			return errors.New("an address is stored, so it holds no password or query; put the key in $IDIO_API_KEY")
		}
	}
	return nil
}

// WithEndpoints is the model as served from other addresses.
func (m Model) WithEndpoints(addresses []string) (Model, error) {
	m.Endpoints = addresses
	return m, checkAddresses(addresses)
}

func (m Model) check() error {
	switch {
	case m.KeyEnv != "" && !variable.MatchString(m.KeyEnv):
		return errors.New("key_env is the name of an environment variable in capitals, never the key itself")
	case m.Dialect != "" && !slices.Contains(Dialects, m.Dialect):
		return fmt.Errorf("dialect is one of %s", strings.Join(Dialects, ", "))
	case slices.Contains(m.Omit, "temperature") || slices.Contains(m.Omit, "model"):
		return errors.New("temperature and model can't be omitted")
	case m.MaxTokens < 1 || m.Concurrency < 1 || m.Concurrency > maxInFlight:
		return fmt.Errorf("max_tokens is at least 1, and concurrency runs from 1 to %d", maxInFlight)
	case min(m.Timeout, m.Patience, m.Startup) < time.Millisecond:
		return errors.New(`timeout, patience and startup are durations such as "90s" or "10m"`)
	case m.Shards < 1 || m.Shards > MaxShards || *m.GPUs < 0 || m.CPUs < 0:
		return fmt.Errorf("shards runs from 1 to %d, and gpus and cpus from 0", MaxShards)
	case m.Time != "" && !slurmTime.MatchString(m.Time):
		return fmt.Errorf(`time is written as Slurm does, such as "12:00:00" or "2-00:00:00", not %q`, m.Time)
	case !slurmValue.MatchString(m.Partition + m.Account + m.Memory):
		return errors.New("partition, account and memory hold no spaces or quotes")
	}
	for _, option := range m.Options {
		if !strings.HasPrefix(option, "--") || strings.ContainsFunc(option, unicode.IsControl) {
			return fmt.Errorf(`options are written like "--qos=long", not %q`, option)
		}
	}
	return errors.Join(checkName("name", m.Name), checkAddresses(m.Endpoints))
}

func (n Norm) check() error {
	for _, v := range n.Values {
		if math.IsNaN(v - v) {
			return errors.New("values are finite numbers")
		}
	}
	ranged := n.Min != nil && n.Max != nil
	switch {
	case (n.Min != nil || n.Max != nil) && (!ranged || !(*n.Min < *n.Max) || math.IsInf(*n.Max-*n.Min, 0)):
		return errors.New("give both min and max, with min the smaller")
	case n.Whole && ranged && *n.Max-*n.Min > maxPoints, len(n.Values) > maxPoints:
		return fmt.Errorf("a scale has at most %d points; leave out whole and values", maxPoints)
	case n.Prompt != "" && !strings.Contains(n.Prompt, Placeholder):
		return fmt.Errorf("the prompt needs %s where the word goes", Placeholder)
	case n.Prompt != "" && n.ID == norms.Valence:
		return fmt.Errorf("valence is asked as %s and %s; give each its prompt", norms.Positive, norms.Negative)
	case (n.Prompt != "" || n.Whole || len(n.Values) > 0) && !n.resolve().Declared():
		return errors.New("give the scale, as min and max or as two or more values")
	}
	return checkName("id", n.ID)
}
