package tui

import (
	"slices"

	"idio/tui/keys"
	"idio/tui/screen"
)

// focus is what a view is about. The tabs' own views share one, so that the choice follows the
// user from tab to tab; a view that was drilled into has its own.
type focus struct{ norm, model string }

// page draws a view. Its state lives in its closure.
type page func(screen.Area)

type view struct {
	title   string
	command string // the one that opens on it
	page    page
}

type tab struct {
	title   string
	views   []view
	current int
	drilled []view
}

// makeTabs lays out the whole workbench.
func (w *workbench) makeTabs() {
	at := &w.shared
	w.tabs = []*tab{
		{title: "Monitor", views: w.monitorViews(at)},
		{title: "Variance", views: []view{
			{"Norms", "fit", w.normsPage(at)},
			{"Dimensions", "", w.dimensionsPage()},
			{"Per model", "", w.perModelPage(at)},
			{"Scale use", "split", w.splitPage(at)},
			{"Null", "null", w.nullPage(at, false)},
			{"Leave one out", "", w.influencePage(at)},
			{"Plan", "plan", w.planPage(at)},
		}},
		{title: "Fingerprints", views: []view{
			{"Profile", "fingerprint", w.profilePage(at)},
			{"Heatmap", "", w.fingerprintMapPage(at)},
			{"Oddest", "", w.oddestPage(at)},
			{"Compare", "", w.comparePage(at, "")},
			{"Specificity", "specificity", w.specificityPage(at)},
			{"Style", "", w.stylePage(at)},
			{"Kinship", "kinship", w.kinshipPage(at)},
			{"Identify", "identify", w.identifyPage()},
		}},
		{title: "Words", views: []view{{"Words", "words", w.wordsPage(at, "")}}},
		{title: "Humans", views: []view{
			{"Heatmap", "align", w.withHumans(w.alignmentMapPage(at))},
			{"Ranking", "", w.withHumans(w.rankingPage(at))},
			{"Scatter", "", w.withHumans(w.scatterPage(at))},
		}},
		{title: "Data", views: []view{
			{"Completeness", "audit", w.coveragePage(at)},
			{"Exclusions", "", w.auditPage()},
			{"Sources", "", w.sourcesPage()},
		}},
	}
	w.tab = w.tabs[1]
	for _, t := range w.tabs {
		if i := slices.IndexFunc(t.views, func(v view) bool { return v.command == w.Command }); i >= 0 && w.Command != "" {
			w.tab, t.current = t, i
		}
	}
}

// drill opens a view on top of this one, which keeps its selection.
func (w *workbench) drill(title string, p page) {
	w.tab.drilled = append(w.tab.drilled, view{title: title, page: p})
}

func (w *workbench) goTo(t *tab) {
	if t == w.tab {
		t.drilled = nil
	}
	w.tab = t
}

func (t *tab) turnTo(i int) { t.current, t.drilled = (i+len(t.views))%len(t.views), nil }

func (t *tab) top() view {
	if n := len(t.drilled); n > 0 {
		return t.drilled[n-1]
	}
	return t.views[t.current]
}

func (w *workbench) bindNavigation() {
	t := w.tab
	w.on(keys.Tabs, "", func() { w.goTo(w.tabs[w.pressed[0]-'1']) })
	w.on(keys.LastView, "", func() { t.turnTo(t.current - 1) })
	w.on(keys.NextView, when(len(t.views) > 1 && len(t.drilled) == 0, "view"), func() { t.turnTo(t.current + 1) })
	if len(t.drilled) > 0 {
		w.on(keys.Back, "back", func() { t.drilled = slices.Delete(t.drilled, len(t.drilled)-1, len(t.drilled)) })
	} else if w.waiting && w.changing == nil {
		w.on(keys.Back, "", w.jobs.Cancel)
	}
}

// retitle keeps the trail true when a view that was drilled into turns to another norm.
func (w *workbench) retitle(title string) {
	if n := len(w.tab.drilled); n > 0 {
		w.tab.drilled[n-1].title = title
	}
}

// monitoring reports whether the view is one of the Monitor's, which need no ratings read.
func (w *workbench) monitoring() bool { return w.tab == w.tabs[0] && len(w.tab.drilled) == 0 }
