package members

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
)

// column is the field that names the users, or the groups, of one file.
type column struct {
	field
	file  *File
	names *names
	// order has the keys of all fields of this side, the best first, for the rows that lack this one.
	order   []string
	all     []string
	matches int
	// guessed and prefixed are the names that the cluster writes differently.
	guessed, prefixed []spelled
	// spaced are the cells that were split at spaces, and aside the bound groups in a field that may mean something else.
	spaced, aside []spelled
}

// spelled is a name as a file has it, and as the cluster does.
type spelled struct {
	written, name string
	isGuess       bool
	line          int
}

func (c *column) isIn(cells []cell) bool {
	return slices.ContainsFunc(cells, func(one cell) bool { return one.key == c.key && one.text != "" })
}

func (c *column) read(cells []cell, line int) []spelled {
	var found []spelled
	for _, key := range c.order {
		for _, one := range cells {
			if one.key == key {
				found = append(found, c.readCell(one, line)...)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

func (c *column) readCell(one cell, line int) []spelled {
	written, atSpaces := c.names.guessIn(one)
	if atSpaces {
		c.spaced = append(c.spaced, spelled{written: one.text, line: line})
	}
	return lists.Map(written, func(text string) spelled {
		s := c.spell(text, line)
		s.isGuess = s.isGuess || atSpaces
		return s
	})
}

// readGroups adds the groups in the row's other fields, because to miss a bound one would give a wrong "no".
func (c *column) readGroups(x row) []spelled {
	found := c.read(x.groups, x.line)
	isNew := func(written string) bool {
		name, _ := c.names.spell(written)
		return !slices.ContainsFunc(found, func(s spelled) bool { return s.name == name })
	}
	for _, one := range slices.Concat(x.groups, x.maybeGroups) {
		if one.key == c.key {
			continue
		}
		written, _ := c.names.guessIn(one)
		if written = lists.Filter(written, isNew); len(written) > 0 && one.isIn(furtherGroupKeys) {
			found = append(found, c.readCell(one, x.line)...)
			continue
		}
		for _, text := range lists.Filter(written, c.names.knows) {
			name, _ := c.names.spell(text)
			found = append(found, spelled{written: text, name: name, isGuess: true, line: x.line})
			c.aside = append(c.aside, spelled{written: one.title, name: name, line: x.line})
		}
	}
	return found
}

// readNested returns the group that is a row's member, by the name that the file or the cluster has for a group.
func (c *column) readNested(x row) []spelled {
	cells := lists.Filter(x.users, func(one cell) bool { return one.text != "" })
	if len(cells) == 0 {
		return nil
	}
	rank := func(one cell) int {
		switch {
		case c.names.knows(one.text) || slices.Contains(c.all, one.text):
			return -2
		case one.key == c.key:
			return -1
		default:
			return slices.Index(preference, one.key)
		}
	}
	return []spelled{c.spell(slices.MinFunc(cells, func(a, b cell) int { return rank(a) - rank(b) }).text, x.line)}
}

// readGiven returns the group of --members GROUP=FILE, which may already be as the bindings write it.
func (c *column) readGiven() spelled {
	given := strings.TrimPrefix(c.file.group, "group:")
	if !c.names.known[given] && c.names.knows(given) {
		return c.spell(given, 0)
	}
	return spelled{name: given}
}

func (c *column) spell(written string, line int) spelled {
	s := spelled{written: written, line: line}
	if s.name, s.isGuess = c.names.spell(written); s.isGuess {
		c.guessed = append(c.guessed, s)
	} else if !c.names.known[s.name] && c.names.prefixes[written] != "" {
		c.prefixed = append(c.prefixed, s)
	}
	return s
}

func (c *column) warnings() []diag.Warning {
	kind := string(c.names.kind)
	count := func(list []spelled) string {
		return words.Count(len(lists.Distinct(lists.Map(list, func(s spelled) string { return s.written }))), kind)
	}
	var warnings []diag.Warning
	if len(c.guessed) > 0 {
		first := c.guessed[0]
		warnings = append(warnings, diag.Warnf(c.file.at(first.line), "the cluster spells %s differently, so Leastwise takes %q for %s:%s",
			count(c.guessed), first.written, kind, first.name))
	}
	if len(c.prefixed) > 0 {
		first := c.prefixed[0]
		prefix := c.names.prefixes[first.written]
		warnings = append(warnings, diag.Warnf(c.file.at(first.line), "the cluster has %s only with a prefix, such as %s:%s for %q; if they are the same, add --members-%s-prefix %s",
			count(c.prefixed), kind, prefix+first.written, first.written, kind, diag.ShellWord(prefix)))
	}
	if len(c.spaced) > 0 {
		first := c.spaced[0]
		warnings = append(warnings, diag.Warnf(c.file.at(first.line), `%q may be one name or several, so Leastwise takes each word for an unsure %s; separate names with ";", and end a single name with it`,
			first.written, kind))
	}
	if len(c.aside) > 0 {
		first := c.aside[0]
		warnings = append(warnings, diag.Warnf(c.file.at(first.line), "%q also names a group of the cluster, group:%s, so Leastwise takes that as unsure; remove %q if the cluster does not use it",
			first.written, first.name, first.written))
	}
	return warnings
}
