// Package diag says where something is in the input, and what is wrong or unknown about it.
package diag

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Position is a place in a file. Objects from a live cluster and Kubernetes' defaults have none.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// String is "file:line", "file" or "".
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Compare orders positions by file and line.
func (p Position) Compare(other Position) int {
	return cmp.Or(strings.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line))
}

// Warning is something unusual in the input or on the command line that did not stop the command.
type Warning struct {
	Message string `json:"message"`
	Position
}

// Warnf returns a warning about a place.
func Warnf(at Position, format string, args ...any) Warning {
	return Warning{Position: at, Message: fmt.Sprintf(format, args...)}
}

func (w Warning) String() string { return located(w.Position, w.Message) }

// Error is a failure that the user can act on: a place, a cause and a remedy.
type Error struct {
	Position
	Cause  error
	Remedy string
}

// Errorf returns an error about a place, which may be the zero Position.
func Errorf(at Position, format string, args ...any) *Error {
	return &Error{Position: at, Cause: fmt.Errorf(format, args...)}
}

// WithRemedy adds what to do about it, which is printed on a line of its own.
func (e *Error) WithRemedy(format string, args ...any) *Error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return located(e.Position, e.Cause.Error()) }

func (e *Error) Unwrap() error { return e.Cause }

func located(at Position, message string) string {
	if at.File == "" {
		return message
	}
	return at.String() + ": " + message
}

// Usagef returns an error in the command line, which has no place.
func Usagef(format string, args ...any) *Error { return Errorf(Position{}, format, args...) }
