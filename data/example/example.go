// Package example is the built-in study. It is simulated: the models are invented, and the
// "human" norms are stand-ins.
package example

import (
	"iter"
	"math"
	"strings"

	"idio/data"
	"idio/data/human"
	"idio/data/norms"
	"idio/data/simulate"
)

const seed = 2026

// Each kind of word has a level from 0 to 9 on every norm, in the order of norms.Paper:
// both ages, arousal (9 is calm), auditory, concreteness, gender, gustatory, haptic, humor,
// morality, olfactory, socialness, valence, visual.
var kinds = []struct{ levels, words string }{
	{"11559505413268", "badger camel donkey duck eagle ferret goat goose hamster horse lizard monkey otter parrot penguin rabbit shark snail tiger walrus"},
	{"11619495318377", "apple bacon banana bread butter cheese cherry chocolate coffee garlic honey lemon mango noodle onion pancake pepper pickle soup waffle"},
	{"33649708101148", "anchor anvil axe bolt chisel crowbar drill engine hammer ladder lever nail pliers rope saw shovel tractor truck wheel wrench"},
	{"23738406201368", "attic blanket candle carpet chair curtain cushion kettle lamp mirror necklace pillow ribbon scarf sofa spoon teapot towel vase window"},
	{"22848514114179", "beach breeze canyon cloud desert dew forest garden glacier island lake meadow moon moss ocean rain river rose snow valley"},
	{"34557502250957", "aunt baker banker captain cousin dancer doctor farmer friend judge lawyer mayor mother neighbor nurse pilot priest sailor soldier teacher"},
	{"43331301350793", "affection bliss cheer comfort courage delight faith gratitude hope joy kindness laughter love mercy passion peace pride relief trust wonder"},
	{"44241501150603", "agony anger despair disgust dread envy fear fury gloom grief guilt hatred horror jealousy panic rage regret shame sorrow spite"},
	{"66520500090862", "charity conscience dignity duty equality ethics fairness freedom honesty honor integrity justice law loyalty oath promise respect truth virtue wisdom"},
	{"55154703081705", "ambush arson betrayal blackmail bribe burglary cheat cruelty fraud kidnap lie murder perjury riot sabotage scandal theft treason tyranny war"},
	{"88711500110142", "algebra axiom calculus entropy fraction hypothesis inertia logic matrix method paradox parameter premise quotient ratio syntax theorem theory variable vector"},
	{"33497403310465", "applause bagpipe banjo bell choir drum echo fiddle flute guitar harp hum melody piano shout siren thunder trumpet whisper whistle"},
	{"55444512910564", "bamboozle blunder boggle bonkers burp doodle fiasco gibberish giggle goofy hiccup hullabaloo kerfuffle nincompoop noggin poppycock shenanigan snooze waddle wobble"},
	{"43417533317126", "ash compost drain dung fumes garbage grease mildew mold mud rot rust sewage slime sludge smog smoke soot stench swamp"},
	{"44466401441977", "banquet birthday carnival ceremony committee concert debate election festival funeral gossip holiday meeting parade party picnic protest reunion team wedding"},
}

// models differ in offset, stretch of the scale, word-specific views and noise.
var models = []struct {
	name                        string
	offset, slope, views, noise float64
}{
	{"alder", 0.3, 1.0, 0.7, 0.8}, {"birch", -0.8, 0.7, 0.6, 1.0}, {"cedar", 0.1, 1.3, 1.0, 0.5}, {"hazel", 0.9, 0.9, 1.6, 0.9},
	{"larch", -0.3, 1.1, 0.8, 1.7}, {"maple", 0.5, 0.6, 1.2, 0.7}, {"rowan", -0.6, 1.2, 1.1, 0.3}, {"willow", 0.0, 1.0, 0.5, 1.1},
}

const (
	traitDie = iota
	loadingDie
	offsetDie
	viewDie
	ownViewDie
	noiseDie
	humanDie
	campDie
)

// eachWord visits every norm and word with its true level, from about -4.5 to 4.5.
func eachWord(dice *simulate.Dice, visit func(norm, word int, name string, level float64) bool) {
	for norm := range norms.Paper {
		word := 0
		for _, kind := range kinds {
			for name := range strings.FieldsSeq(kind.words) {
				if !visit(norm, word, name, 0.8*(float64(kind.levels[norm]-'0')-4.5)+0.8*dice.At(traitDie, norm, word).NormFloat64()) {
					return
				}
				word++
			}
		}
	}
}

func onScale(n norms.Norm, level float64) float64 {
	span := min(n.Max-n.Min, 14) // ages stop far short of their scale's end
	return n.Min + span*(0.5+level/9)
}

// Rows yields the ratings: five stochastic repetitions, of which a few are missing, and a deterministic one.
func Rows() iter.Seq[data.Row] {
	return func(yield func(data.Row) bool) {
		dice := simulate.NewDice(seed)
		eachWord(dice, func(norm, word int, name string, level float64) bool {
			n := norms.Paper[norm]
			loading := 2*dice.At(loadingDie, norm).Float64() - 1
			for j, m := range models {
				// A model's view of a word runs through all the norms: that is its fingerprint.
				// Part of it is a matter on which the models fall into two camps.
				stance := 0.7*dice.At(viewDie, j, word).NormFloat64() + 0.7*float64(1-j%2*2)*dice.At(campDie, word).NormFloat64()
				view := loading*stance + 0.6*dice.At(ownViewDie, j, word, norm).NormFloat64()
				latent := m.slope*level + m.offset + 0.5*dice.At(offsetDie, j, norm).NormFloat64() + m.views*view
				rng := dice.At(noiseDie, j, word, norm)
				row := data.Row{Model: simulate.Prefix + m.name, Norm: n.ID, Word: name, Condition: norms.Deterministic, Rep: 1,
					Rating: simulate.Round(n, onScale(n, latent+0.5*m.noise*rng.NormFloat64()))}
				if !yield(row) {
					return false
				}
				for row.Condition, row.Rep = norms.Stochastic, 1; row.Rep <= 5; row.Rep++ {
					if row.Rating = simulate.Round(n, onScale(n, latent+m.noise*rng.NormFloat64())); rng.Float64() < 0.004*m.noise {
						row.Rating = n.Max + 1
					}
					if !yield(row) {
						return false
					}
				}
			}
			return true
		})
	}
}

// Human returns the stand-ins for human norms.
func Human() human.Set {
	dice, set := simulate.NewDice(seed), human.Set{}
	eachWord(dice, func(norm, word int, name string, level float64) bool {
		n := norms.Paper[norm]
		if level += 1.2 * dice.At(humanDie, norm, word).NormFloat64(); n.Reflected {
			level = -level
		}
		if set[n.ID] == nil {
			set[n.ID] = &human.Norm{File: "simulated stand-ins", Column: n.ID, Values: map[string]float64{}}
		}
		set[n.ID].Values[name] = math.Round(100*min(max(onScale(n, 0.8*level), n.Min), n.Max)) / 100
		return true
	})
	return set
}
