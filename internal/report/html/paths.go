package html

import (
	"encoding/json"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// witnesses are the paths to cluster-admin. Most end alike, so each step is written once.
type witnesses struct {
	Paths []path            `json:"paths"`
	Steps []json.RawMessage `json:"steps"`

	indexes map[string]int
}

type path struct {
	From rbac.Subject `json:"from"`
	// Steps are indexes of the witnesses' steps.
	Steps   []int `json:"steps"`
	Direct  bool  `json:"direct,omitempty"`
	Assumed bool  `json:"assumed,omitempty"`
	BuiltIn bool  `json:"builtIn,omitempty"`
}

// step is what the page shows of a report.Step.
type step struct {
	To         string       `json:"to"`
	Route      string       `json:"route"`
	Text       string       `json:"text"`
	Assumption string       `json:"assumption,omitempty"`
	Uses       []report.Use `json:"uses"`
}

func newWitnesses(standings []report.Standing) *witnesses {
	w := &witnesses{Paths: []path{}, Steps: []json.RawMessage{}, indexes: map[string]int{}}
	for _, standing := range standings {
		steps := lists.Map(standing.Steps, w.step)
		w.Paths = append(w.Paths, path{standing.From, steps, standing.Direct, standing.Assumed, standing.BuiltIn})
	}
	return w
}

// step returns a step's index, and adds the step if it is new.
func (w *witnesses) step(s report.Step) int {
	uses := lists.Map(s.Uses(), func(use report.Use) report.Use {
		use.Grant = asShown(use.Grant)
		return use
	})
	text, _ := json.Marshal(step{s.To, s.Route, s.Text, s.Assumption, uses}) // It holds only strings and numbers.
	return lists.Intern(w.indexes, &w.Steps, string(text), func() json.RawMessage { return text })
}
