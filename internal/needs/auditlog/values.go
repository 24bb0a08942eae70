package auditlog

import (
	"iter"
	"strconv"
)

// member returns the value of an object's member as written, or nil. Any other value has no members.
func member(object []byte, name string) []byte {
	c := newCursor(object, new([]byte))
	for more := c.peek() == '{' && c.enter('{', '}'); more; more = c.next('}') {
		if key, value := c.key(), c.raw(); string(key) == name {
			return value
		}
	}
	return nil
}

// elements yields the values of an array as written.
func elements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		c := newCursor(array, new([]byte))
		for more := c.enter('[', ']'); more && yield(c.raw()); {
			more = c.next(']')
		}
	}
}

func length(array []byte) (n int) {
	for range elements(array) {
		n++
	}
	return n
}

// wholeNumber reads 12 and 12.0. Any other value gives 0.
func wholeNumber(value []byte) int {
	number, _ := strconv.ParseFloat(string(value), 64)
	return int(min(number, 1<<31-1))
}
