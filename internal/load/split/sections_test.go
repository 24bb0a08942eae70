package split

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestCommentLinesAroundLargeJSONBecomeSpaces(t *testing.T) {
	const text, want = "{\"a\": \"#\"}\n# one\n\n#", "{\"a\": \"#\"}\n     \n\n "
	for _, source := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
		if got, err := io.ReadAll(&withoutComments{Reader: source}); err != nil || string(got) != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}
