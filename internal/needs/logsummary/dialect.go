package logsummary

// dialect has a format for each expression that the engines spell differently.
type dialect struct {
	// row is the table's row as JSON. It has extraColumns more members than the table has columns.
	row          string
	extraColumns int
	// object reads JSON into a map of texts, and elements into an array of texts. A string loses its
	// quotes, and any other value stays JSON. Both give NULL for other input, and never fail.
	object, elements string
	member           string
	length, join     string
	// filter and transform take an array, a variable and an expression.
	filter, transform string
	first             string
	matches           string
	toJSON            string
	// unnest selects from a step, with a row for each of its items.
	unnest string
}

const trinoText = `coalesce(json_extract_scalar(v, '$'), nullif(json_format(v), 'null'))`

// Trino's expressions use only functions that Athena's engine version 3 has too.
var dialects = map[string]dialect{
	Trino: {
		// A subquery with several columns is a ROW, and with one column it is not.
		row: `json_format(CAST((SELECT leastwise_row.*, '' AS leastwise_end) AS JSON))`, extraColumns: 1,
		object:   `transform_values(try(CAST(json_parse(%s) AS MAP(VARCHAR, JSON))), (k, v) -> ` + trinoText + `)`,
		elements: `transform(try(CAST(json_parse(%s) AS ARRAY(JSON))), v -> ` + trinoText + `)`,
		member:   `element_at(%s, %s)`, length: `cardinality(%s)`, join: `array_join(%s, ' ')`,
		filter: `filter(%s, %s -> %s)`, transform: `transform(%s, %s -> %s)`, first: `element_at(%s, 1)`,
		matches: `regexp_like(%s, %s)`, toJSON: `json_format(CAST(%s AS JSON))`,
		unnest: `SELECT * FROM %s CROSS JOIN UNNEST(items) AS each_item (item)`,
	},
	DuckDB: {
		row:      `CAST(to_json(leastwise_row) AS VARCHAR)`,
		object:   `json_transform(TRY_CAST(%s AS JSON), '"MAP(VARCHAR, VARCHAR)"')`,
		elements: `json_transform(TRY_CAST(%s AS JSON), '["VARCHAR"]')`,
		member:   `%s[%s]`, length: `len(%s)`, join: `array_to_string(%s, ' ')`,
		filter: `list_filter(%s, lambda %s: %s)`, transform: `list_transform(%s, lambda %s: %s)`, first: `(%s)[1]`,
		matches: `regexp_matches(%s, %s)`, toJSON: `CAST(to_json(%s) AS VARCHAR)`,
		unnest: `SELECT * EXCLUDE (items), unnest(items) AS item FROM %s`,
	},
}
