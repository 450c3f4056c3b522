package format

import (
	"encoding/json/v2"
	"fmt"

	"github.com/tev/tev/stdlib/table"
)

// codec is a format that is read and written by way of JSON.
type codec struct {
	doc string
	// toJSON's error is a predicate, as those of the other readers are.
	toJSON, fromJSON func([]byte) ([]byte, error)
	// fromTable, if set, may spare the way through JSON.
	fromTable func(*table.Table) (data []byte, done bool, err error)
}

var codecs = map[Format]codec{
	YAML: {toJSON: yamlToJSON, fromJSON: yamlFromJSON},
	Tree: {toJSON: treeToJSON, fromJSON: treeFromJSON},
}

func (c codec) encode(json []byte, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return c.fromJSON(json)
}

// Doc is what the agent is told of an extern format.
func (f Format) Doc() string { return codecs[f].doc }

// Extern adds a family's own format, while the program starts. The fields of R are matched with the columns as JSON does.
func Extern[R any](f Format, doc string, encode func([]R) ([]byte, error), decode func([]byte) ([]R, error)) {
	codecs[f] = codec{
		doc: doc,
		toJSON: func(data []byte) (converted []byte, err error) {
			err = guard(func() error {
				rows, err := decode(data)
				if err == nil {
					converted, err = json.Marshal(rows, json.Deterministic(true))
				}
				return err
			})
			if err != nil {
				return nil, fmt.Errorf("is not valid %s: %.300v", f, err)
			}
			return converted, nil
		},
		fromJSON: func(converted []byte) (data []byte, err error) {
			err = guard(func() error {
				var rows []R
				err := json.Unmarshal(converted, &rows, json.RejectUnknownMembers(true))
				if err == nil {
					data, err = encode(rows)
				}
				return err
			})
			return data, err
		},
		fromTable: func(t *table.Table) (data []byte, done bool, err error) {
			if rows, ok := copyRows[R](t); ok {
				err = guard(func() (err error) { data, err = encode(rows); return err })
				return data, true, err
			}
			return nil, false, nil
		},
	}
}
