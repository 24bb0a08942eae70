package members

import (
	"slices"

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
				found = append(found, lists.Map(c.names.in(one), func(written string) spelled { return c.spell(written, line) })...)
			}
		}
		if len(found) > 0 {
			break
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
	i := slices.IndexFunc(cells, func(one cell) bool { return c.names.knows(one.text) || slices.Contains(c.all, one.text) })
	return []spelled{c.spell(cells[max(i, 0)].text, x.line)}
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
	return warnings
}
