package flow

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/symbol"
)

// This file is for subcommands, as cobra, urfave/cli and kingpin declare them.

func isFromURFave(t types.Type) bool {
	declared := Named(t)
	return declared != nil && declared.Pkg() != nil && strings.Contains(declared.Pkg().Path(), "urfave/cli")
}

func isCommand(t types.Type) bool {
	return isFrom(t, "github.com/spf13/cobra", "Command") || (IsNamed(t, "Command") || IsNamed(t, "App")) && isFromURFave(t)
}

var (
	// ownActions are the fields that run only if no subcommand is chosen.
	ownActions = []string{"PreRun", "PreRunE", "Run", "RunE", "PostRun", "PostRunE", "Action"}
	childLists = []string{kept, "Commands", "Subcommands"}
)

// command walks a command that the library runs. Its subcommands count only where the arguments choose them.
func (w *escapeWalk) command(c *cell, when cond.Cond, position int) {
	if position > maxCommandDepth {
		w.cell(c, when)
		return
	}
	w.dependOn(c)
	var children Set
	for _, key := range childLists {
		if listed := w.read(w.part(c, key)).Filled(); key == kept {
			children = w.Union(children, listed)
		} else {
			children = w.Union(children, w.elements(listed))
		}
	}
	if len(children) > 0 {
		w.add(w.option("program", w.Constant("subcommands")[0]), w.yes)
	}
	noneChosen := cond.Always
	hasDefault := len(w.read(w.part(c, "DefaultCommand")).Filled()) > 0
	for _, child := range children {
		if child.cell == nil || !isCommand(child.cell.typ) || hasDefault {
			w.values(Set{child}, nil, when)
			continue
		}
		chosen := w.isChosen(child.cell, position)
		w.command(child.cell, w.Conds.And(when, w.Conds.And(child.Cond, chosen.May)), position+1)
		if child.Cond == cond.Always {
			noneChosen = w.Conds.And(noneChosen, chosen.MayNot)
		}
	}
	w.values(c.values, nil, when)
	for _, part := range c.parts {
		switch {
		case slices.Contains(ownActions, part.key):
			w.cell(part, w.Conds.And(when, noneChosen))
		case part.key[0] != '@' && !slices.Contains(childLists, part.key):
			w.cell(part, when)
		}
	}
}

// maxCommandDepth ends the walk of a command that seems to be its own subcommand.
const maxCommandDepth = 4

// isChosen returns the bounds of the statement that the arguments choose a subcommand.
func (m *Machine) isChosen(command *cell, position int) cond.Bounds {
	field := func(key string) Set { return m.read(m.part(command, key)).Filled() }
	names := m.Union(field("Use"), field("Name"))
	aliases := m.Union(m.elements(field("Aliases")), field("ShortName"))
	if len(names) != 1 || len(m.Union(names, aliases).Filter(isConst)) <= len(aliases) {
		return perhaps
	}
	return m.choosesWord(m.Union(names, aliases), position)
}

// choosesWord is isChosen for a subcommand with these names.
func (m *Machine) choosesWord(names Set, position int) cond.Bounds {
	chosen := cond.Bounds{May: cond.Never, MayNot: cond.Always}
	for _, name := range names {
		word, _, _ := strings.Cut(name.Text, " ")
		b := m.equals(m.switchFor(&symbol.Expr{Op: symbol.Command, Text: word, Of: []*symbol.Expr{symbol.Constant(strconv.Itoa(position))}}), cond.True)
		chosen = cond.Bounds{May: m.Conds.Or(chosen.May, b.May), MayNot: m.Conds.And(chosen.MayNot, b.MayNot)}
	}
	if len(m.read(m.otherArguments)) > 0 {
		return cond.Bounds{May: m.Conds.Or(chosen.May, m.doubt), MayNot: m.Conds.Or(chosen.MayNot, m.doubt)}
	}
	return chosen
}

// chosenCommands returns the full name of the subcommand that kingpin has chosen, or "".
func (m *Machine) chosenCommands() Set {
	unnamed := m.told("program", "unnamed")
	return m.Union(m.zero, m.Map(m.told("program", "subcommands"), func(command Member) Set {
		if command.Kind != Const || len(unnamed.Filter(isConst)) < len(unnamed) {
			return m.unknown
		}
		when, words := cond.Always, strings.Fields(command.Text)
		for position, word := range words {
			if !unnamed.Contains(m.Constant(strings.Join(words[:position+1], " "))[0]) {
				when = m.Conds.And(when, m.choosesWord(m.Constant(word), position).May)
			}
		}
		return m.Guard(Set{command}, when)
	}))
}
