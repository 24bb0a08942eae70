package program

import "bytes"

// stripBodies returns Go source without its comments, its function bodies and the contents of its
// variables' literals, overwriting source. It is many times quicker than parsing them. What is not
// laid out as gofmt would leave it may stay.
func stripBodies(source []byte) []byte {
	out := source[:0]
	depth, declaration := 0, 0 // where in out the current one starts
	for i := 0; i < len(source); {
		c, end := source[i], tokenEnd(source, i)
		switch c {
		case '\n':
			if depth == 0 {
				declaration = len(out) + 1
			}
		case '/':
			if end > i+1 {
				out = append(out, commentSpace(source[i:end]))
				i = end
				continue
			}
		case '{':
			if head := out[declaration:]; depth == 0 && (opensBody(head) || opensLiteral(head)) {
				if i = blockEnd(source, i); opensLiteral(head) {
					out = append(out, "{}"...)
				}
				continue
			}
			depth++
		case '(', '[':
			depth++
		case ')', ']', '}':
			depth--
		}
		out = append(out, source[i:end]...)
		i = end
	}
	return out
}

// commentSpace returns the white space that a comment counts as.
func commentSpace(comment []byte) byte {
	if bytes.IndexByte(comment, '\n') >= 0 {
		return '\n'
	}
	return ' '
}

func opensBody(head []byte) bool {
	return bytes.HasPrefix(head, []byte("func ")) && !endsInTypeKeyword(head)
}

// opensLiteral leaves out functions, and arrays whose length is that of their contents.
func opensLiteral(head []byte) bool {
	return bytes.HasPrefix(head, []byte("var ")) && bytes.IndexByte(head, '=') > 0 && !endsInTypeKeyword(head) &&
		!bytes.Contains(head, []byte("func")) && !bytes.Contains(head, []byte("[...]"))
}

func endsInTypeKeyword(text []byte) bool {
	const space = " \t\r\n"
	text = bytes.TrimRight(text, space)
	word := text[bytes.LastIndexAny(text, space+"*])-=")+1:]
	return string(word) == "struct" || string(word) == "interface"
}

// blockEnd returns the index after the brace that closes the one at start.
func blockEnd(source []byte, start int) int {
	depth := 0
	for i := start; i < len(source); i++ {
		switch source[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case '/', '"', '\'', '`':
			i = tokenEnd(source, i) - 1
		}
	}
	return len(source)
}

// tokenEnd returns the index after the comment or quoted literal at start, or else start+1.
func tokenEnd(source []byte, start int) int {
	until := func(from int, closing string, keep int) int {
		if n := bytes.Index(source[from:], []byte(closing)); n >= 0 {
			return from + n + keep
		}
		return len(source)
	}
	switch c := source[start]; c {
	case '`':
		return until(start+1, "`", 1)
	case '"', '\'':
		for i := start + 1; i < len(source); i++ {
			switch source[i] {
			case '\\':
				i++
			case c, '\n':
				return i + 1
			}
		}
		return len(source)
	case '/':
		if bytes.HasPrefix(source[start:], []byte("//")) {
			return until(start, "\n", 0)
		}
		if bytes.HasPrefix(source[start:], []byte("/*")) {
			return until(start+2, "*/", 2)
		}
	}
	return start + 1
}
