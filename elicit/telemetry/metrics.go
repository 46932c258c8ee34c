package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"idio/elicit/server"
)

const scrapeTimeout = 4 * time.Second

// Server is the load on one model server, by its own /metrics.
type Server struct {
	Endpoint string
	Benched  bool // its worker found it down

	Running, Waiting Value // requests
	KVCache          Value // share in use
	CacheHits        Value // share of prompt tokens found in the prefix cache
	TokensPerS       Value // generated
	PromptPerS       Value // tokens
	RequestsPerS     Value // finished
}

// NewServer is a server of which nothing is known.
func NewServer(endpoint string) Server {
	return Server{endpoint, false, Unknown, Unknown, Unknown, Unknown, Unknown, Unknown, Unknown}
}

// families are metrics by name, with a prefix's ":" written as "_".
type families map[string]*dto.MetricFamily

// scrape sends no API key: a watcher's key is not for addresses that somebody else wrote down.
func scrape(ctx context.Context, address string) (families, error) {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", address, response.Status)
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	parsed, err := parser.TextToMetricFamilies(io.LimitReader(response.Body, 16<<20))
	if err != nil {
		return nil, err
	}
	all := families{}
	for name, family := range parsed {
		all[strings.Replace(name, ":", "_", 1)] = family
	}
	return all, nil
}

func value(m *dto.Metric) Value {
	return Value(m.GetGauge().GetValue() + m.GetCounter().GetValue() + m.GetUntyped().GetValue())
}

func label(m *dto.Metric, name string) string {
	for _, pair := range m.GetLabel() {
		if strings.EqualFold(pair.GetName(), name) {
			return pair.GetValue()
		}
	}
	return ""
}

// sum adds a metric over the server's engines. Of several names it takes the first that is
// there, since some versions export an old and a new one side by side.
func (f families) sum(names ...string) (total Value, engines int) {
	for _, name := range names {
		for _, m := range f[name].GetMetric() {
			// The ranks of one engine all report the same requests.
			if strings.Trim(label(m, "tp_rank")+label(m, "pp_rank"), "0") == "" {
				total, engines = total+value(m), engines+1
			}
		}
		if engines > 0 {
			return total, engines
		}
	}
	return Unknown, 1
}

func (f families) total(names ...string) Value {
	total, _ := f.sum(names...)
	return total
}

func (f families) mean(names ...string) Value {
	total, engines := f.sum(names...)
	return total / Value(engines)
}

// Gauges read servers' /metrics again and again, and turn their counters into rates.
type Gauges struct{ byEndpoint map[string]*gauge }

// Read scrapes the servers at these endpoints. One that fails has everything unknown.
func (all *Gauges) Read(ctx context.Context, endpoints []string) []Server {
	readings, kept := make([]Server, len(endpoints)), map[string]*gauge{}
	var scrapes sync.WaitGroup
	for i, endpoint := range endpoints {
		g := cmp.Or(all.byEndpoint[endpoint], &gauge{endpoint: endpoint})
		delete(all.byEndpoint, endpoint)
		kept[endpoint] = g
		scrapes.Go(func() {
			f, _ := scrape(ctx, server.Root(endpoint)+"/metrics")
			readings[i] = g.advance(f, time.Now())
		})
	}
	scrapes.Wait()
	all.byEndpoint = kept
	return readings
}

type gauge struct {
	endpoint string
	past     []counters // of the window
}

type counters struct {
	at     time.Time
	values [5]Value // output, prompt, requests, cache hits, cache queries
}

func (g *gauge) advance(f families, at time.Time) Server {
	s := NewServer(g.endpoint)
	s.Running = f.total("vllm_num_requests_running", "sglang_num_running_reqs", "llamacpp_requests_processing")
	s.Waiting = f.total("vllm_num_requests_waiting", "sglang_num_queue_reqs", "llamacpp_requests_deferred")
	s.KVCache = f.mean("vllm_kv_cache_usage_perc", "vllm_gpu_cache_usage_perc", "sglang_token_usage", "llamacpp_kv_cache_usage_ratio")
	s.CacheHits = f.mean("vllm_gpu_prefix_cache_hit_rate")
	now := counters{at, [...]Value{
		f.total("vllm_generation_tokens_total", "sglang_generation_tokens_total", "llamacpp_tokens_predicted_total"),
		f.total("vllm_prompt_tokens_total", "sglang_prompt_tokens_total", "llamacpp_prompt_tokens_total"),
		f.total("vllm_request_success_total", "sglang_num_requests_total"),
		f.total("vllm_prefix_cache_hits_total", "vllm_gpu_prefix_cache_hits_total", "sglang_cached_tokens_total"),
		f.total("vllm_prefix_cache_queries_total", "vllm_gpu_prefix_cache_queries_total", "sglang_prompt_tokens_total"),
	}}
	if n := len(g.past); n > 0 {
		for i, last := range g.past[n-1].values {
			if now.values[i] < last || now.values[i].Known() != last.Known() { // the server restarted
				g.past = nil
			}
		}
	}
	g.past = append(g.past, now)
	for len(g.past) > 2 && at.Sub(g.past[0].at) > window {
		g.past = g.past[1:]
	}
	if seconds := Value(at.Sub(g.past[0].at).Seconds()); seconds > 0 {
		gain := func(i int) Value { return now.values[i] - g.past[0].values[i] }
		s.TokensPerS, s.PromptPerS, s.RequestsPerS = gain(0)/seconds, gain(1)/seconds, gain(2)/seconds
		if hits := gain(3) / gain(4); hits.Known() {
			s.CacheHits = hits
		}
	}
	return s
}
