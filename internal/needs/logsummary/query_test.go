package logsummary

import (
	"strings"
	"testing"
)

func TestWhatIsRead(t *testing.T) {
	for _, c := range []struct{ engine, table, want string }{
		{Trino, "hive.logs.audit", `FROM "hive"."logs"."audit" AS`},
		{Trino, "audit.log", `FROM "audit"."log" AS`},
		{Trino, `"my.db"."a""b"`, `FROM "my.db"."a""b" AS`},
		{Trino, `t"; DROP TABLE t; --`, `FROM "t""; DROP TABLE t; --" AS`},
		{Trino, `(SELECT 1) {{end}} %s`, `FROM "(SELECT 1) {{end}} %s" AS`},
		{DuckDB, `"audit"."log"`, `FROM "audit"."log" AS`},
		{DuckDB, "logs.events", `FROM "logs"."events" AS`},
		{DuckDB, "audit.log.1", `FROM read_csv('audit.log.1', columns`},
		{DuckDB, "it's/", `FROM read_csv('it''s/**', columns`},
		{DuckDB, "*.json.gz", `FROM read_json_objects('*.json.gz',`},
		{DuckDB, "s3://a/*.parquet", `FROM read_parquet('s3://a/*.parquet',`},
		{DuckDB, "a.CSV", `FROM read_csv('a.CSV', header = true`},
		{Trino, "a..b", "is not TABLE"},
		{Trino, "a.", "is not TABLE"},
		{Trino, "a.b.c.d", "is not TABLE"},
		{DuckDB, "a\n.shell ls", "control character"},
		{Trino, " ", "needs --table"},
		{"athena", "a", "for Athena, use trino"},
	} {
		got, err := Query{Engine: c.engine, Form: "eks", Table: c.table}.SQL()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s, %q: no %q in %.500s", c.engine, c.table, c.want, got)
		}
	}
}
