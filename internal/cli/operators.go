package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"leastwise/internal/reach"
	"leastwise/internal/textfile"
)

// operatorFlags name further tables of controllers that act for others.
type operatorFlags struct {
	files []string
}

func (f *operatorFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.files, "operators", nil, "a `FILE` of further controllers that act for others (repeatable)")
}

// options reads the tables.
func (f *operatorFlags) options() (reach.Options, error) {
	var options reach.Options
	for _, file := range f.files {
		text, err := readTable(file)
		if err != nil {
			return options, err
		}
		operators, err := reach.ParseOperators(file, text)
		if err != nil {
			return options, err
		}
		options.Operators = append(options.Operators, operators...)
	}
	return options, nil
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
