package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"leastwise/internal/diag"
	"leastwise/internal/needs/logsummary"
)

// queryFlags make needs print the SQL that summarises a log, and read nothing.
type queryFlags struct{ logsummary.Query }

var queryFlagNames = []string{"query", "table", "log-form", "column"}

func (f *queryFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Engine, "query", "", "print SQL that summarises an audit log, for this `ENGINE`: trino (also for Athena) or duckdb")
	flags.StringVar(&f.Table, "table", "", "for --query, the `NAME` of the table with the audit events; for DuckDB, also a file or a glob")
	flags.StringVar(&f.Form, "log-form", logsummary.Forms[0], "for --query, the `FORM` of the events: "+strings.Join(logsummary.Forms, ", "))
	flags.StringVar(&f.Column, "column", "", "for --query, the `NAME` of the column that has each record as text (default: look at all columns)")
	complete(cmd, "query", logsummary.Engines...)
	complete(cmd, "log-form", logsummary.Forms...)
}

func (f *queryFlags) given(cmd *cobra.Command) bool {
	return slices.ContainsFunc(queryFlagNames, cmd.Flags().Changed)
}

// print refuses the flags that would seem to change the query, such as --subject.
func (f *queryFlags) print(cmd *cobra.Command, out io.Writer) error {
	if !cmd.Flags().Changed("query") {
		return diag.Usagef("--table, --log-form and --column are only for --query %s", strings.Join(logsummary.Engines, " or --query "))
	}
	for _, name := range []string{"source", "audit-log", "applies", "needs", "subject", "filename", "kustomize", "live", "namespace", "output"} {
		if cmd.Flags().Changed(name) {
			return diag.Usagef("--query only prints SQL, so it cannot be used with --%s; give that flag when you read the result with --audit-log", name)
		}
	}
	sql, err := f.SQL()
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, sql)
	return err
}
