package data

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	legacyHeader = "model_key,backend,endpoint_url,norm,word,raw_response,cleaned_text,cleaned_rating,temperature\n"
	rawHeader    = "model_key,backend,endpoint_url,norm,word,raw_response,cleaned_text,cleaned_rating,temperature,retry_attempt,attempt_type\n"
	cleanHeader  = "model_key,backend,endpoint_url,norm,word,raw_response,cleaned_text,cleaned_rating,temperature,retry_attempt,attempt_type," +
		"num_count,is_verbose,rating_val,is_outlier,is_effective_valid,model\n"
	concrete = "concreteness_brysbaert"
)

func csvLine(fields ...string) string {
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{fields})
	return line.String()
}

// rawRows has a row for each reply to the word w, all with the same stored rating.
func rawRows(norm, theirs string, replies ...string) (rows string) {
	for _, reply := range replies {
		rows += csvLine("key", "vllm", "", norm, "w", reply, "two\nlines", theirs, "1.0", "0", "zero_shot")
	}
	return rows
}

func cleanRow(norm, word, reply, cleaned, rating, valid string) string {
	return csvLine("key", "vllm", "", norm, word, reply, "", cleaned, "1.0", "0", "zero_shot", "1", "False", rating, "False", valid, "m")
}

func TestRepliesThatTheAuthorsMisread(t *testing.T) {
	for _, c := range []struct{ norm, reply, theirs, ours, leftOut string }{
		{concrete, `[RETRY_S2] "I cannot rate this."`, "2", "", "1 refusal"},
		{concrete, `"4 out of 5"`, "5", "4", ""},
		{concrete, `"4 \u2013 concrete"`, "2013", "4", ""},
		{concrete, `"analysis answer 2 assistantfinal**4**"`, "2", "4", ""},
		{concrete, `"analysis 1 to 5 assistantfinalSorry"`, "5", "", "1 "},
		{concrete, `On a 1-5 scale: 4`, "1", "4", ""},
		{concrete, `"I cannot rate this from 1 to 5"`, "1", "", "1 refusal"},
		{concrete, `"3-4"`, "3", "", "1 unparsed"},
		{concrete, `"-2"`, "2", "", "1 out of scale"},
		{concrete, `"2020"`, "3", "", "1 out of scale"},
		{"aoa_brysbaert", `"5"`, "6", "", "1 out of scale"},
		{concrete, `"I can\u2019t help"`, "1", "", "1 "},
	} {
		l := uncached(folderOf(t, "m_offline_temp1.0.csv", rawHeader+rawRows(c.norm, c.theirs, c.reply)))
		got, want := loadWith(t, l), ""
		if c.ours != "" {
			want = c.norm + " m w: [" + c.ours + "]"
		}
		if got.String() != want || !strings.HasPrefix(got.tally().Reasons(), c.leftOut) || got.tally().Differ != 1 {
			t.Errorf("%s: got %q, left out %q, %d differ", c.reply, got, got.tally().Reasons(), got.tally().Differ)
		}
		if l.AsPublished = true; c.theirs != "2013" {
			loadWith(t, l).expect(t, c.norm+" m w: ["+c.theirs+"]", "")
		}
	}
}

func TestValencePairsWithinRepetitions(t *testing.T) {
	for _, c := range []struct{ positive, negative, want, leftOut string }{
		{"5", "3", "", "1 out of scale, 1 unpaired"},
		{"3|fail|1", "0|2|1", "[3 0]", "1 unparsed, 1 unpaired"},
		{"3|fail|1|[RETRY_S2] fail|[RETRY_S3] 1", "0|2|1", "[3 -1 0]", "2 unparsed"},
		{"1|1|1|1|1|3", "0|0|0|0|0|0", "[1 1 1 1 1]", "2 surplus"},
	} {
		if c.want != "" {
			c.want = "valence_mohammad m w: " + c.want
		}
		loadWith(t, uncached(folderOf(t, "m_offline_temp1.0.csv", rawHeader+rawRows("valence_mohammad_positive", "", strings.Split(c.positive, "|")...)+
			rawRows("valence_mohammad_negative", "", strings.Split(c.negative, "|")...)))).expect(t, c.want, c.leftOut)
	}
}

func TestLegacyRowShapes(t *testing.T) {
	l := uncached(folderOf(t, "m_vllm_batched_hitemp.csv", legacyHeader+`m,vllm,,aoa_kuperman,a,well, 4,4,4,1.0
m,vllm,,aoa_kuperman,b,4,4,4,1.0,0,zero_shot
m,vllm,,aoa_kuperman,c,4,4,4,1.1,3
m,vllm,,aoa_kuperman,d,Age: 4, or so, "roughly",4,4,1.0,2
m,vllm,,aoa_kuperman,NA,4,4,4,1
m,vllm,,aoa_kuperman,"3:1, ""x""",4,4,4,1.0
`))
	l.AsPublished = true
	got := loadWith(t, l)
	got.expect(t, strings.ReplaceAll("@3:1, \"x\": [4]\n@NA: [4]\n@a: [4]\n@b: [4]\n@c: [4]\n@d: [4]", "@", "aoa_kuperman m "), "")
	rows, err := l.Rows(t.Context(), Query{Word: "a"}, nil)
	if got.tally().Retried != 2 || err != nil || len(rows) != 1 || rows[0].Reply != "well, 4" || rows[0].Row != 2 {
		t.Errorf("%d retries; %+v, %v", got.tally().Retried, rows, err)
	}
}

func TestFileNamesGiveModelAndCondition(t *testing.T) {
	one := func(reply string) string { return rawHeader + rawRows(concrete, "", reply) }
	l := uncached(folderOf(t, "a_b_offline_temp1.0_shard0of2.csv", one("1")+rawRows(concrete, "", "?", "1", "1", "1"), "a_b_offline_temp1.0_recovery_17.csv", one("2")+rawRows(concrete, "", "5"),
		"a_b_offline_temp0.0.csv", one("3"), "a_b_offline_temp0.7.csv", one("4"), "c_hf_batched.csv", one("5"), "c_hf_batched_hitemp_shard1of4.csv", one("1"),
		"missing_items_c.csv", "word,norm,current_valid_reps,target_reps,needed_reps\nw,n,1,5,4\n"))
	got := loadWith(t, l)
	got.expect(t, strings.ReplaceAll("@ a_b w: [1 2 1 1 1]\n@ c w: [1]\ndet @ a_b w: [3]\ndet @ c w: [5]", "@", concrete), "1 unparsed, 1 surplus")
	if notices := strings.Join(got.Notices, "\n"); !strings.Contains(notices, "temp0.7") || !strings.Contains(notices, "missing_items_c") {
		t.Errorf("notices: %s", notices)
	}
	l.Temperature = 0.7
	loadWith(t, l).expect(t, strings.ReplaceAll("@ a_b w: [4]\ndet @ a_b w: [3]\ndet @ c w: [5]", "@", concrete), "")
}

func TestCleanFilesHoldArousalAsAnswered(t *testing.T) {
	const arousal = "arousal_warriner"
	l := uncached(folderOf(t,
		"flipped_stochastic.csv", cleanHeader+cleanRow(arousal, "w", `"2"`, "2", "8", "True")+cleanRow(arousal, "w", "[VERBOSE_CLEANED]", "3", "7", "True"),
		"plain_stochastic.csv", cleanHeader+cleanRow(arousal, "w", `"2"`, "2", "2", "True")+cleanRow("valence_mohammad", "w", `"3"`, "3", "-1", "True"),
		"plain_deterministic.csv", cleanHeader+cleanRow(arousal, "w", "[VERBOSE_CLEANED]", "4", "4", "True")+cleanRow(arousal, "v", "[VERBOSE_CLEANED]", "4", "4", "False")))
	for _, l.AsPublished = range []bool{false, true} {
		got := loadWith(t, l)
		got.expect(t, "arousal_warriner flipped w: [2 3]\narousal_warriner plain w: [2]\ndet arousal_warriner plain w: [4]\nvalence_mohammad plain w: [-1]", "1 surplus")
		if got.tally().Differ != 0 {
			t.Errorf("%d differ", got.tally().Differ)
		}
	}
}

func TestAnOutputFolderCountsEachRatingOnce(t *testing.T) {
	shard := "model,norm,word,rating_val,is_effective_valid\nm," + concrete + ",w,3,TRUE\nother," + concrete + ",w,4,TRUE\nother," + concrete + ",w,5,FALSE\n"
	l := uncached(folderOf(t, "raw/m_offline_temp1.0.csv", rawHeader+rawRows(concrete, "1", "On a 1-5 scale: 4"),
		"clean/m_stochastic.csv", cleanHeader+cleanRow(concrete, "w", "On a 1-5 scale: 4", "1", "2", "True"),
		"master_data_"+concrete+".csv", shard, concrete+"_sim_ready.csv", "model,norm,word,rating_val\nother,"+concrete+",w,4\n",
		"blups_"+concrete+".csv", "model,word,idiosyncrasy\nm,w,0.1\n"))
	loadWith(t, l).expect(t, concrete+" m w: [4]\n"+concrete+" other w: [4]", "1 surplus")
	l.AsPublished = true
	loadWith(t, l).expect(t, concrete+" m w: [2]\n"+concrete+" other w: [4]", "1 surplus")
}

func TestFollowingReadsOnlyWhatIsNew(t *testing.T) {
	const name = "m_offline_temp1.0.csv"
	padding, last := strings.Repeat(rawRows("other", "", "1"), 100), rawRows(concrete, "", `"2"`)
	l := uncached(folderOf(t, name, rawHeader+rawRows(concrete, "", "1")+padding+last[:len(last)-30]))
	l.Follow = true
	loadWith(t, l, concrete).expect(t, concrete+" m w: [1]", "")
	// The first rating is changed in place as the file grows, which shows that it is not read again.
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(l.Paths[0], name), []byte(rawHeader+text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(rawRows(concrete, "", "5") + padding + last + strings.TrimSpace(rawRows(concrete, "", "3")))
	loadWith(t, l, concrete).expect(t, concrete+" m w: [1 2 3]", "")
	write(rawRows(concrete, "", "5") + padding + last + rawRows(concrete, "", "3", "4"))
	loadWith(t, l, concrete).expect(t, concrete+" m w: [1 2 3 4]", "")
	write(rawRows(concrete, "", "5"))
	loadWith(t, l).expect(t, concrete+" m w: [5]", "")
}
