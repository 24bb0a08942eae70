package flow

import (
	"cmp"
	"go/token"
	"maps"
	"slices"
)

// The budgets. Past each of them the result is less exact, and never smaller.
const (
	// maxRuns is how often frames may be interpreted in all. A large operator takes about a tenth of it.
	maxRuns = 3_000_000

	// maxConstants is how many constants and symbols a Set holds before it takes Unknown for the rest.
	maxConstants = 100
	// maxPlaces is how many pointers to plain data a variable holds before it becomes Unknown.
	maxPlaces = 48

	// A table may have this many rows and columns for its loop to keep the rows apart.
	maxRows    = 24
	maxColumns = 8

	// maxPairs is how many combinations of operands are worked out one by one.
	maxPairs      = 40
	maxTextLength = 400
	maxSymbolSize = 16

	// These bound how often one function is interpreted. Past each bound, more calls share a frame.
	maxInlineDepth  = 3
	maxWrapperDepth = 8
	maxExactFrames  = 8
	maxCoarseFrames = 200

	// A function that leads to no request may take this many instructions and runs. After both, its
	// calls share a frame for each kind of object, and their conditions become coarse.
	maxIdleRuns = 60
	maxIdleWork = 10_000
	// After thriftyAfter runs in all it may take fewer, and the fewest if it is no test and its types allow no request.
	thriftyAfter   = 15_000
	fewIdleRuns    = 10
	fewestIdleRuns = 3
	// maxCallbacks is how many functions a library calls from one place before those that lead to no request share frames.
	maxCallbacks = 24
	// maxCallers is how many frames are searched for one answer about order.
	maxCallers = 4000

	// maxAppends is how deep appends are looked through, and maxAppendSteps how many slices in all.
	maxAppends     = 12
	maxAppendSteps = 200
	// maxElements is how many values one append copies, counted in each slice that it may be given.
	maxElements = 600
)

// Budget says what was given up when a budget was reached.
type Budget string

// The budgets, by their effect.
const (
	ManyValues     Budget = "very many values can arrive here, so the analysis takes the value as unknown"
	LongText       Budget = "this text is computed in too many ways, so the analysis takes it as unknown"
	ManyCalls      Budget = "this function is called in very many ways, so the analysis mixes the arguments of its calls"
	ManyCallers    Budget = "very many calls lead here, so the analysis keeps the older values of this variable too"
	LongList       Budget = "this list is built in very many steps, so the analysis mixes its elements with those of other lists"
	LongCondition  Budget = "this code depends on very many settings, so the analysis leaves some of them out of its condition"
	ManyNames      Budget = "this request can have many names, so the analysis takes it as a request for every name"
	WrappedClients Budget = "this client wraps many others, so the analysis takes it as any client of the program"
)

// Reached is a budget, and the first place that reached it. A place in the program's own code comes first.
type Reached struct {
	Budget
	Pos token.Pos
}

// Spend notes that the current point has reached a budget.
func (m *Machine) Spend(b Budget) { m.spendAt(b, m.point) }

func (m *Machine) spendAt(b Budget, at point) {
	earlier, noted := m.reached[b]
	if noted && m.Workspace.IsOwn(earlier) {
		return
	}
	var pos token.Pos
	if at.instr != nil {
		pos = cmp.Or(at.instr.Pos(), at.instr.Parent().Pos())
	}
	if !earlier.IsValid() || m.Workspace.IsOwn(pos) {
		m.reached[b] = pos
	}
}

// BudgetsReached returns each budget that was reached, once.
func (m *Machine) BudgetsReached() []Reached {
	var all []Reached
	for _, b := range slices.Sorted(maps.Keys(m.reached)) {
		all = append(all, Reached{b, m.reached[b]})
	}
	return all
}
