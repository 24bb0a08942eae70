package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"leastwise/internal/reach"
	"leastwise/internal/textfile"
)

// registerOperators adds the flag for a command that looks at controllers that act for others.
func (f *inputFlags) registerOperators(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.operators, "operators", nil, "a `FILE` that describes more controllers that apply manifests or run pods for their users (repeatable)")
}

func readOperators(files []string) ([]reach.Operator, error) {
	var all []reach.Operator
	for _, file := range files {
		text, err := readTable(file)
		if err != nil {
			return nil, err
		}
		operators, err := reach.ParseOperators(file, text)
		if err != nil {
			return nil, err
		}
		all = append(all, operators...)
	}
	return all, nil
}

// readTable reads a file however it was saved. Standard input is left to -f.
func readTable(file string) ([]byte, error) {
	reader, err := textfile.Open(file, strings.NewReader(""))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	const largest = 16 << 20
	text, err := io.ReadAll(io.LimitReader(reader, largest+1))
	if err != nil {
		return nil, textfile.ReadError(file, err)
	}
	if len(text) > largest {
		return nil, textfile.ReadError(file, errors.New("it is larger than the limit of 16 MiB"))
	}
	return text, nil
}
