package edit

import "strings"

const (
	lineBreaks = "\r\n"
	spaces     = " \t"
	// whitespace includes the byte order mark that joining two files leaves in the middle.
	whitespace = spaces + lineBreaks + "\uFEFF"
)

func lineStart(text string, at int) int { return strings.LastIndexAny(text[:at], lineBreaks) + 1 }

func lineEnd(text string, at int) int {
	if i := strings.IndexAny(text[at:], lineBreaks); i >= 0 {
		return at + i
	}
	return len(text)
}

func nextLine(text string, at int) int {
	end := lineEnd(text, at)
	if strings.HasPrefix(text[end:], "\r\n") {
		return end + 2
	}
	return min(end+1, len(text))
}

func skipSpaces(text string, at int) int { return len(text) - len(strings.TrimLeft(text[at:], spaces)) }

func column(text string, at int) int { return at - lineStart(text, at) }

// startsLine and endsLine look only at what is near, since JSON may be one very long line.
func startsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], spaces)
	return before == "" || strings.ContainsAny(before[len(before)-1:], lineBreaks)
}

// endsLine reports whether nothing but a comment follows on the line.
func endsLine(text string, at int) bool {
	at = skipSpaces(text, at)
	return at == len(text) || strings.ContainsAny(text[at:at+1], lineBreaks+"#")
}

func isOneLine(text string, s span) bool {
	return !strings.ContainsAny(text[s.start:s.end], lineBreaks)
}

// indentation returns the white space that the line starts with.
func indentation(text string, at int) string {
	start := lineStart(text, at)
	return text[start:skipSpaces(text, start)]
}

// lineBreakAt returns the break that ends this line, or else the text's first.
func lineBreakAt(text string, at int) string {
	for _, from := range []int{at, 0} {
		if found := text[lineEnd(text, from):nextLine(text, from)]; found != "" {
			return found
		}
	}
	return "\n"
}

// indentAfterFirst indents every line of a text but the first.
func indentAfterFirst(text, indent string) string { return strings.ReplaceAll(text, "\n", "\n"+indent) }
