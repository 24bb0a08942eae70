package html

import (
	"encoding/json"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// pathTable has the paths to cluster-admin. Most end alike, so each step is written once.
type pathTable struct {
	Paths []path            `json:"paths"`
	Steps []json.RawMessage `json:"steps"`

	indexes map[string]int
}

type path struct {
	From rbac.Subject `json:"from"`
	// Steps are indexes of the pathTable's steps.
	Steps   []int `json:"steps"`
	Direct  bool  `json:"direct,omitempty"`
	Assumed bool  `json:"assumed,omitempty"`
	BuiltIn bool  `json:"builtIn,omitempty"`
}

// step is what the page shows of a report.Step.
type step struct {
	To         string                  `json:"to"`
	Route      string                  `json:"route"`
	Text       string                  `json:"text"`
	Assumption string                  `json:"assumption,omitempty"`
	Uses       []report.UsedPermission `json:"uses"`
}

func newPathTable(adminPaths []report.AdminPath) *pathTable {
	t := &pathTable{Paths: []path{}, Steps: []json.RawMessage{}, indexes: map[string]int{}}
	for _, adminPath := range adminPaths {
		steps := lists.Map(adminPath.Steps, t.step)
		t.Paths = append(t.Paths, path{adminPath.From, steps, adminPath.Direct, adminPath.Assumed, adminPath.BuiltIn})
	}
	return t
}

// step returns a step's index, and adds the step if it is new.
func (t *pathTable) step(s report.Step) int {
	uses := lists.Map(s.Uses(), func(use report.UsedPermission) report.UsedPermission {
		use.Grant = asShown(use.Grant)
		return use
	})
	text, _ := json.Marshal(step{s.To, s.Route, s.Text, s.Assumption, uses}) // It holds only strings and numbers.
	return lists.Intern(t.indexes, &t.Steps, string(text), func() json.RawMessage { return text })
}
