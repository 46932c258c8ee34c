package telemetry

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func serve(t *testing.T, page string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, page) }))
	t.Cleanup(server.Close)
	return server.URL
}

// readings scrapes the pages as if ten seconds lay between them, and returns the last reading.
func readings(t *testing.T, pages ...string) string {
	var g gauge
	var s Server
	for i, page := range pages {
		f, _ := scrape(t.Context(), serve(t, page)) // a page that fails leaves all unknown
		s = g.advance(f, time.Unix(int64(10*i), 0))
	}
	return fmt.Sprint(s.Running, s.Waiting, s.KVCache, s.CacheHits, s.TokensPerS)
}

func file(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestMetrics(t *testing.T) {
	vllm := func(tokens, hits int) string {
		return fmt.Sprintf(`# TYPE vllm:generation_tokens_total counter
vllm:generation_tokens_total{engine="0"} %[1]d
vllm:generation_tokens_total{engine="1"} %[1]d
vllm:generation_tokens_created{engine="0"} 1.8e9
vllm:num_requests_running{engine="0"} 3
vllm:num_requests_running{engine="1"} 4
vllm:kv_cache_usage_perc{engine="0"} 0.25
vllm:kv_cache_usage_perc{engine="1"} 0.75
vllm:gpu_cache_usage_perc{engine="0"} 0.25
vllm:prefix_cache_hits_total %[2]d
vllm:gpu_prefix_cache_hits_total %[2]d
vllm:prefix_cache_queries_total %[1]d
`, tokens, hits)
	}
	for want, pages := range map[string][]string{
		"7 NaN 0.5 NaN NaN":   {vllm(1000, 0)},
		"7 NaN 0.5 0.75 200":  {vllm(1000, 0), vllm(2000, 750)},
		"7 NaN 0.5 0.5 20":    {vllm(9000, 0), vllm(10, 0), vllm(110, 50)}, // a restart
		"NaN NaN NaN NaN NaN": {vllm(1000, 0), "<html>"},
		"NaN 2 0.1 0.9 NaN":   {"vllm:num_requests_waiting 2\nvllm:gpu_cache_usage_perc 0.1\nvllm:gpu_prefix_cache_hit_rate 0.9\n"},
		"5 1 0.3 NaN NaN": {"sglang_num_running_reqs{tp_rank=\"0\"} 5\nsglang_num_running_reqs{tp_rank=\"1\"} 5\n" +
			"sglang:num_queue_reqs 1\nsglang:token_usage 0.3\n"},
		"0 0 NaN NaN 2": {file(t, "llamacpp-before.txt"), file(t, "llamacpp-after.txt")}, // llama.cpp b9222, around a reply of 20 tokens
	} {
		if got := readings(t, pages...); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestGPUs(t *testing.T) {
	const out = "0, GPU-aa, A, B, 50, 100, 200, 300.5, 700.00, 40\n" +
		"1, GPU-bb, C, [N/A], [Insufficient Permissions], 200, [Not Supported], [Unknown Error], 41\nUnable to determine the device handle\n"
	const first, second = "{h 0 GPU-aa A, B 0.5 100 200 300.5 700 40}", "{h 1 GPU-bb C NaN NaN 200 NaN NaN 41}"
	for visible, want := range map[string]string{"": first + " " + second, "1,7": second, "GPU-a": first, "-1": ""} {
		if got := fmt.Sprint(parseGPUs(out, "h", visible)); got != "["+want+"]" {
			t.Errorf("%q: got %s", visible, got)
		}
	}
	gpus, err := ReadExporter(t.Context(), serve(t, `DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="a",modelName="H",Hostname="n"} 80
DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="b",modelName="H",hostname="n",GPU_I_ID="3"} 0
DCGM_FI_DEV_FB_USED{gpu="0",UUID="a",modelName="H",Hostname="n"} 10
DCGM_FI_DEV_FB_FREE{gpu="0",UUID="a",modelName="H",Hostname="n"} 30
DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="1",UUID="b",modelName="H",hostname="n",GPU_I_ID="3"} 0.6
`))
	if got := fmt.Sprint(gpus); err != nil || got != "[{n 0 a H 0.8 10 40 NaN NaN NaN} {n 1.3 b.3 H 0.6 NaN NaN NaN NaN NaN}]" {
		t.Errorf("the exporter gives %s, %v", got, err)
	}
}

func FuzzParseGPUs(f *testing.F) {
	f.Add("0, GPU-aa, A, 50, 100, 200, 300.5, 700.00, [N/A]\n", "0")
	f.Fuzz(func(t *testing.T, out, visible string) {
		for _, gpu := range parseGPUs(out, "h", visible) {
			if !strings.Contains(out, gpu.Name) || math.IsInf(float64(gpu.Use), 0) {
				t.Errorf("%v", gpu)
			}
		}
	})
}

func TestQuantiles(t *testing.T) {
	var h Histogram
	if h.Quantile(0.5).Known() {
		t.Error("nothing has a median")
	}
	for i := range 1000 {
		h.Observe(time.Duration(i+1) * time.Millisecond)
	}
	for _, q := range []float64{0.5, 0.9, 0.99} {
		if got := float64(h.Quantile(q)); math.Abs(got/q-1) > 0.05 {
			t.Errorf("quantile %v is %v", q, got)
		}
	}
}

func TestALateReportMakesNoSpike(t *testing.T) {
	var tracks [len(Steps)]Track
	start := time.Unix(1e9, 0)
	Spread(&tracks, 100, start.Add(time.Second), time.Second)
	Spread(&tracks, 2000, start.Add(21*time.Second), 20*time.Second)
	Spread(&tracks, 0, start.Add(-time.Hour), time.Second) // a successor whose clock is behind
	if counts := tracks[0].Counts; slices.Max(counts) != 200 {
		t.Errorf("the steps hold %v", counts)
	}
	Spread(&tracks, 5, start.Add(1000*time.Hour), time.Second)
	if n := len(tracks[0].Counts); n > TrackLength+2 {
		t.Errorf("history has grown to %d steps", n)
	}
}

func TestAlerts(t *testing.T) {
	for want, h := range map[AlertKind]Heartbeat{
		"":           {Run: Counts{Replies: 9000, Invalid: 1800, Repeated: 500, Varied: 1}, Recent: Counts{Replies: 100, Invalid: 25}, Quiet: 5},
		Failing:      {Run: Counts{Replies: 9000, Invalid: 50}, Recent: Counts{Replies: 100, Invalid: 25}},
		Stalled:      {Quiet: 45},
		NeverVarying: {Run: Counts{Repeated: 500}},
	} {
		var got AlertKind
		h.State = Running
		for _, alert := range h.Alerts() {
			got += alert.Kind
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
