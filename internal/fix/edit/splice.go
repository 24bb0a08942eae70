package edit

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"
)

// A splicer gathers the replacements of bytes that change one parse of a text.
type splicer struct {
	text  string
	edits []udiff.Edit
	// changed are the collections whose entries change, and dropped the entries that go.
	changed, dropped []span
	// blocking are the aliases through which a change was asked for.
	blocking []*node
}

// replace takes a text whose lines end in "\n", and writes it with the file's own line breaks.
func (s *splicer) replace(at span, text string) {
	if strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\n", lineBreakAt(s.text, at.start))
	}
	s.edits = append(s.edits, udiff.Edit{Start: at.start, End: at.end, New: text})
}

func (s *splicer) insert(at int, text string) { s.replace(span{at, at}, text) }

func (s *splicer) wholeLines(at span) span {
	return span{lineStart(s.text, at.start), nextLine(s.text, at.end)}
}

// An entryChange is what happens to one entry of a collection. The zero value leaves it alone.
type entryChange struct {
	drop bool
	// add holds new entries, without their dashes, that follow it or take its place.
	add []string
}

func (c entryChange) survives() bool { return !c.drop || len(c.add) > 0 }

// rearrange drops and adds entries, given one change for each. Changes within an entry come first.
func (s *splicer) rearrange(collection place, changes []entryChange) {
	if !slices.ContainsFunc(changes, func(c entryChange) bool { return c.drop || len(c.add) > 0 }) {
		return
	}
	if collection.through != nil {
		s.blocking = append(s.blocking, collection.through)
		return
	}
	s.changed = append(s.changed, collection.span)
	for i, at := range collection.entries {
		if changes[i].drop {
			s.dropped = append(s.dropped, at.span)
		}
	}
	if collection.flow {
		s.addToFlow(collection.node, changes)
		s.dropFromFlow(collection.node, changes)
	} else {
		s.rearrangeBlock(collection.node, changes)
	}
}

func (s *splicer) rearrangeBlock(collection *node, changes []entryChange) {
	if !slices.ContainsFunc(changes, entryChange.survives) {
		s.insert(collection.open, " []")
	}
	for i, at := range collection.entries {
		indent, dash := strings.Repeat(" ", column(s.text, at.start)), ""
		if collection.kind == yaml.SequenceNode {
			dash = "- "
			if before := (span{at.start, at.value.start}); isOneLine(s.text, before) && before.end-before.start > len(dash) {
				dash = s.text[before.start:before.end]
			}
		}
		var added []string
		for _, text := range changes[i].add {
			added = append(added, dash+indentAfterFirst(text, strings.Repeat(" ", len(dash))))
		}
		text := indentAfterFirst(strings.Join(added, "\n"), indent)
		switch {
		case !changes[i].drop && text != "":
			s.insert(nextLine(s.text, at.end), indent+text+"\n")
		case !changes[i].drop:
		case text == "" && startsLine(s.text, at.start):
			s.replace(s.wholeLines(at.span), "")
		default:
			s.replace(at.span, text)
		}
	}
}

func (s *splicer) addToFlow(collection *node, changes []entryChange) {
	for i, at := range collection.entries {
		if len(changes[i].add) == 0 {
			continue
		}
		separator := ", "
		if startsLine(s.text, at.start) && endsLine(s.text, max(at.end, at.comma+1)) {
			separator = ",\n"
		}
		text := strings.Join(changes[i].add, separator)
		if !changes[i].drop {
			at.start, text = at.end, separator+text
		}
		if strings.Contains(text, "\n") {
			text = indentAfterFirst(text, indentation(s.text, collection.entries[i].start))
		}
		s.replace(at.span, text)
	}
}

func (s *splicer) dropFromFlow(collection *node, changes []entryChange) {
	entries := collection.entries
	last := len(entries) - 1
	for last >= 0 && !changes[last].survives() {
		last--
	}
	if last >= 0 && last < len(entries)-1 && entries[len(entries)-1].comma == 0 {
		s.replace(span{entries[last].comma, entries[last].comma + 1}, "")
	}
	var runs []span
	for i, at := range entries {
		if changes[i].survives() {
			continue
		}
		for _, piece := range []span{at.span, {at.comma, at.comma + 1}} {
			if n := len(runs) - 1; n >= 0 && skipSpaces(s.text, runs[n].end) == piece.start {
				runs[n].end = piece.end
			} else if piece.start > 0 {
				runs = append(runs, piece)
			}
		}
	}
	for _, run := range runs {
		switch first := startsLine(s.text, run.start); {
		case first && endsLine(s.text, run.end):
			run = s.wholeLines(run)
		case !first && (endsLine(s.text, run.end) || last < 0 || run.start > entries[last].start):
			run.start = len(strings.TrimRight(s.text[:run.start], spaces))
		default:
			run.end = skipSpaces(s.text, run.end)
		}
		s.replace(run, "")
	}
}

// expandAliases returns the edits that must come first, because an alias would carry a change
// to where it was not meant, or lose its anchor.
func (s *splicer) expandAliases(roots []*node) []udiff.Edit {
	first := &splicer{text: s.text}
	for _, root := range roots {
		root.walk(func(parent *node, at entry, alias *node) {
			if alias.kind != yaml.AliasNode || !slices.Contains(s.blocking, alias) && !s.breaksAlias(alias) {
				return
			}
			layout := plainStyle()
			indent := strings.Repeat(" ", column(s.text, alias.start))
			switch {
			case parent.flow || alias == at.key || alias.target.isInline():
				first.replace(alias.span, inline(alias))
			case at.key == nil || startsLine(s.text, alias.start):
				first.replace(alias.span, indentAfterFirst(layout.write(alias), indent))
			default:
				colon := len(strings.TrimRight(s.text[:alias.start], spaces))
				first.replace(span{colon, alias.end}, indentAfterFirst(layout.afterKey(alias), indent[:min(column(s.text, at.start), len(indent))]))
			}
		})
	}
	return first.edits
}

func (s *splicer) breaksAlias(alias *node) bool {
	isDropped := func(n *node) bool {
		return slices.ContainsFunc(s.dropped, func(gone span) bool { return gone.contains(n.span) })
	}
	return !isDropped(alias) && (isDropped(alias.target) || slices.ContainsFunc(s.changed, alias.target.contains))
}
