package norms

// Paper lists the 14 norms of Kriegmair & Wulff (2026, S2), by id.
var Paper = []Norm{
	{ID: "aoa_brysbaert", Name: "AoA (test-based)", Dimension: AgeOfAcquisition, Min: 4, Max: 16,
		Values: []float64{4, 6, 8, 10, 12, 13, 16}, Low: "grade 4", High: "grade 16", Aliases: []string{"AoAtestbased"}},
	{ID: "aoa_kuperman", Name: "AoA (rated)", Dimension: AgeOfAcquisition, Min: 1, Max: 99,
		Low: "learned early", High: "learned late", Aliases: []string{"Rating.Mean", "AoA_Kup", "AoA_Kup_lem"}},
	likert(Norm{ID: "arousal_warriner", Name: "Arousal", Min: 1, Max: 9,
		Low: "excited", High: "calm", Reflected: true, Aliases: []string{"A.Mean.Sum"}}),
	sense("auditory", "Auditory"),
	likert(Norm{ID: "concreteness_brysbaert", Name: "Concreteness", Min: 1, Max: 5,
		Low: "abstract", High: "concrete", Aliases: []string{"Conc.M"}}),
	likert(Norm{ID: "gender_association_glasgow", Name: "Gender Association", Min: 1, Max: 7,
		Low: "feminine", High: "masculine", Aliases: []string{"GEND M"}}),
	sense("gustatory", "Gustatory"),
	sense("haptic", "Haptic"),
	likert(Norm{ID: "humor_engelthaler", Name: "Humor", Min: 1, Max: 5, Low: "humorless", High: "humorous"}),
	likert(Norm{ID: "morality_troche", Name: "Morality", Min: 1, Max: 7, Low: "unrelated", High: "related"}),
	sense("olfactory", "Olfactory"),
	likert(Norm{ID: "socialness_diveica", Name: "Socialness", Min: 1, Max: 7, Low: "not social", High: "social"}),
	{ID: Valence, Name: "Valence", Min: -3, Max: 3, Low: "negative", High: "positive"},
	sense("visual", "Visual"),
}

var poles = []Norm{
	likert(Norm{ID: Positive, Name: "Valence (positive)", Max: 3, Low: "not positive", High: "strongly positive"}),
	likert(Norm{ID: Negative, Name: "Valence (negative)", Max: 3, Low: "not negative", High: "strongly negative"}),
}

// likert restricts a scale to its whole numbers.
func likert(n Norm) Norm {
	for v := n.Min; v <= n.Max; v++ {
		n.Values = append(n.Values, v)
	}
	return n
}

func sense(id, name string) Norm {
	return likert(Norm{ID: id + "_lancaster", Name: name, Dimension: "Sensory Norms", Max: 5,
		Low: "not at all", High: "greatly", Aliases: []string{name + ".mean"}})
}
