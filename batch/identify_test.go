package batch_test

import (
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"idio/data/simulate"
	"idio/elicit/standin"
)

func TestAPilotIdentifiesAnEndpointAndPlansAtItsOwnRate(t *testing.T) {
	words := scratchFile(t, "words.txt", strings.Join(simulate.Words(150), "\n"))
	study := filepath.Dir(scratchFile(t, "study.toml", "[[norm]]\nid = \"size\"\nmin = 1\nmax = 7\nprompt = \"\"\"Word: \"{word}\"\nGive a single number from 1 to 7.\"\"\"\n"))
	servers := map[string]string{}
	for _, name := range []string{"ash", "elm", "fir", "oak"} {
		server := httptest.NewServer(&standin.Model{Name: name, Latency: time.Millisecond})
		defer server.Close()
		servers[name] = server.URL + "/v1"
		succeed(t, "elicit", study, "--endpoint", servers[name], "--model", name, "--words", words, "--norms", "size")
	}
	if rows := objects(t, "identify", study, "--endpoint", servers["fir"], "--model", "fir"); len(rows) != 5 || rows[0]["model"] != "fir" || rows[0]["n_ratings"] != 100.0 {
		t.Errorf("%v", rows)
	}
	if hours, _ := objects(t, "plan", study)[0]["gpu_hours"].(float64); !(hours > 0) {
		t.Errorf("the plan has %v GPU hours", hours)
	}
}
