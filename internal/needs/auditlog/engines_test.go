package auditlog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"leastwise/internal/needs/logsummary"
	"leastwise/internal/test/testcluster"
)

// engine is a real SQL engine.
type engine interface {
	// table makes a table of a file, and returns its name. With no columns it has the file's lines.
	table(t *testing.T, file, columns string) string
	// summarise returns the query's result as CSV or as JSON.
	summarise(t *testing.T, q logsummary.Query, asJSON bool) string
}

func output(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return string(out)
}

type duckDB struct{ program, database string }

func newDuckDB(t *testing.T) duckDB {
	return duckDB{testcluster.ClientProgram(t, "duckdb"), filepath.Join(t.TempDir(), "test.duckdb")}
}

func (d duckDB) run(t *testing.T, sql string, flags ...string) string {
	t.Helper()
	return output(t, sql, d.program, append(flags, "-init", os.DevNull, "-bail", d.database)...)
}

func (d duckDB) table(t *testing.T, file, columns string) string {
	if columns == "" {
		return file
	}
	columns = strings.NewReplacer("ROW(", "STRUCT(", "ARRAY(VARCHAR)", "VARCHAR[]").Replace(columns)
	d.run(t, fmt.Sprintf("CREATE OR REPLACE TABLE events (%s); COPY events FROM '%s' (FORMAT json);", columns, file))
	return "main.events"
}

func (d duckDB) summarise(t *testing.T, q logsummary.Query, asJSON bool) string {
	t.Helper()
	q.Engine = logsummary.DuckDB
	return d.run(t, must(q.SQL()), map[bool]string{false: "-csv", true: "-json"}[asJSON])
}

type trino struct {
	url, dir string
	tables   int
}

// startTrino starts a server on loopback, whose Hive connector reads local folders.
func startTrino(t *testing.T) *trino {
	if os.Getenv("LEASTWISE_TRINO") == "" {
		t.Skip("set LEASTWISE_TRINO=1 to install Trino (1 GB) and test against it")
	}
	bin := filepath.Dir(testcluster.ClientProgram(t, "trino-server"))
	home := filepath.Join(bin, "..", "opt", "trino-server")
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	port := listener.Addr().(*net.TCPAddr).Port
	must(0, listener.Close())
	s := &trino{url: fmt.Sprintf("http://127.0.0.1:%d", port), dir: t.TempDir()}
	// Loading every plugin takes most of the time of a start.
	plugins := t.TempDir()
	must(0, os.Symlink(filepath.Join(home, "plugin", "hive"), filepath.Join(plugins, "hive")))
	etc := writeFolder(t, map[string]string{
		"config.properties": fmt.Sprintf("node.environment=test\nnode.internal-address=127.0.0.1\nnode.bind-ip=127.0.0.1\nhttp-server.http.port=%d\n"+
			"http-server.log.enabled=false\ndiscovery.uri=%s\nplugin.dir=%s\n", port, s.url, plugins),
		"etc/catalog/hive.properties": "connector.name=hive\nhive.metastore=file\nhive.security=allow-all\nhive.metastore.catalog.dir=file://" + s.dir + "/metastore\n",
	})
	log := must(os.Create(filepath.Join(etc, "server.log")))
	server := exec.CommandContext(t.Context(), filepath.Join(bin, "java"), "-Xmx4G", "-Djdk.attach.allowAttachSelf=true", "-Dconfig=config.properties",
		"-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	server.Dir, server.Stdout, server.Stderr = etc, log, log
	must(0, server.Start())
	t.Cleanup(func() { _, _ = server.Wait(), log.Close() })
	for deadline := time.Now().Add(4 * time.Minute); ; time.Sleep(time.Second) {
		text := string(must(os.ReadFile(log.Name())))
		if strings.Contains(text, "SERVER STARTED") {
			break
		}
		if strings.Contains(text, "\tERROR\tmain\t") || time.Now().After(deadline) {
			t.Fatalf("Trino did not start:\n%s", text[max(0, len(text)-4000):])
		}
	}
	s.run(t, "CREATE SCHEMA hive.logs")
	return s
}

// run speaks Trino's client protocol, because no package of its CLI is installed.
func (s *trino) run(t *testing.T, sql string) (columns []string, rows [][]any) {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/v1/statement", strings.NewReader(sql)))
	for {
		var page struct {
			NextURI string
			Columns []struct{ Name string }
			Data    [][]any
			Error   struct{ Message string }
		}
		request.Header.Set("X-Trino-User", "test")
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		must(0, cmp.Or(json.NewDecoder(reply.Body).Decode(&page), reply.Body.Close()))
		if page.Error.Message != "" {
			t.Fatal(page.Error.Message)
		}
		for _, column := range page.Columns[min(len(columns), len(page.Columns)):] {
			columns = append(columns, column.Name)
		}
		if rows = append(rows, page.Data...); page.NextURI == "" {
			return columns, rows
		}
		request = must(http.NewRequestWithContext(t.Context(), http.MethodGet, page.NextURI, nil))
	}
}

func (s *trino) table(t *testing.T, file, columns string) string {
	s.tables++
	name, format := fmt.Sprintf("hive.logs.audit%d", s.tables), "JSON"
	text := must(os.ReadFile(file))
	// Hive reads lines, so a document must be on one.
	var oneLine bytes.Buffer
	if strings.HasSuffix(file, ".json") && json.Compact(&oneLine, text) == nil {
		text = oneLine.Bytes()
	}
	folder := filepath.Join(s.dir, name)
	must(0, os.Mkdir(folder, 0o755))
	must(0, os.WriteFile(filepath.Join(folder, filepath.Base(file)), text, 0o644))
	if columns == "" {
		columns, format = "line VARCHAR", "TEXTFILE"
	}
	s.run(t, fmt.Sprintf("CREATE TABLE %s (%s) WITH (format = '%s', external_location = 'file://%s')", name, columns, format, folder))
	return name
}

// summarise writes the formats CSV_HEADER and JSON of the Trino CLI.
func (s *trino) summarise(t *testing.T, q logsummary.Query, asJSON bool) string {
	t.Helper()
	q.Engine = logsummary.Trino
	columns, rows := s.run(t, strings.TrimSuffix(must(q.SQL()), ";\n"))
	var out strings.Builder
	if !asJSON {
		out.WriteString(`"` + strings.Join(columns, `","`) + "\"\n")
	}
	for _, row := range rows {
		named, cells := object{}, make([]string, len(row))
		for i, cell := range row {
			named[columns[i]], cells[i] = cell, strings.ReplaceAll(cell.(string), `"`, `""`)
		}
		if asJSON {
			out.WriteString(compact(named) + "\n")
		} else {
			out.WriteString(`"` + strings.Join(cells, `","`) + "\"\n")
		}
	}
	return out.String()
}
