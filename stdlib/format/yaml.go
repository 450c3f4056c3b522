package format

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/value"
)

// The YAML parser holds a whole document as a tree, and aliases can make a small one stand for a huge one.
const (
	maxYAMLBytes    = 8 << 20
	maxYAMLExpanded = 4 * maxYAMLBytes
	maxYAMLDepth    = 64
)

func yamlToJSON(data []byte) ([]byte, error) {
	if len(data) > maxYAMLBytes {
		return nil, fmt.Errorf("is over the limit of %d MiB for YAML", maxYAMLBytes>>20)
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("holds no YAML document")
	case err != nil:
		return nil, fmt.Errorf("is not valid YAML: %.300s", strings.TrimPrefix(err.Error(), "yaml: "))
	case !errors.Is(decoder.Decode(&second), io.EOF):
		return nil, errors.New("goes on after its first YAML document")
	}
	return appendYAML(nil, document.Content[0], 0)
}

func appendYAML(json []byte, node *yaml.Node, depth int) ([]byte, error) {
	switch {
	case depth > maxYAMLDepth || len(json) > maxYAMLExpanded:
		return nil, errors.New("is nested too deeply, or its aliases expand too far")
	case node.Kind == yaml.AliasNode:
		return appendYAML(json, node.Alias, depth+1)
	case node.Kind == yaml.ScalarNode:
		return appendYAMLScalar(json, node)
	}
	brackets, stride := "[]", 1
	if node.Kind == yaml.MappingNode {
		brackets, stride = "{}", 2
	}
	json = append(json, brackets[0])
	for i := 0; i < len(node.Content); i += stride {
		if i > 0 {
			json = append(json, ',')
		}
		if key := node.Content[i]; stride == 2 {
			if key.Kind != yaml.ScalarNode || key.ShortTag() == "!!merge" {
				return nil, fmt.Errorf("has a merge key or a key that is not plain on line %d", key.Line)
			}
			json = append(cell.AppendQuoted(json, key.Value), ':')
		}
		var err error
		if json, err = appendYAML(json, node.Content[i+stride-1], depth+1); err != nil {
			return nil, err
		}
	}
	return append(json, brackets[1]), nil
}

func appendYAMLScalar(json []byte, node *yaml.Node) ([]byte, error) {
	switch node.ShortTag() {
	case "!!null":
		return append(json, "null"...), nil
	case "!!bool":
		return strconv.AppendBool(json, strings.EqualFold(node.Value, "true")), nil
	case "!!int", "!!float":
		if number := jsontext.Value(node.Value); number.Kind() == '0' && number.IsValid() {
			return append(json, number...), nil
		}
		var number float64
		if node.Decode(&number) != nil || !value.IsFinite(number) {
			return nil, fmt.Errorf("has %s on line %d, which is not a finite number", cell.Quote(node.Value), node.Line)
		}
		return cell.AppendDouble(json, number), nil
	}
	return cell.AppendQuoted(json, node.Value), nil
}

func yamlFromJSON(json []byte) ([]byte, error) {
	node, err := yamlNode(jsontext.NewDecoder(bytes.NewReader(json)))
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(node), encoder.Close())
	return text.Bytes(), err
}

// Other text is quoted, since YAML 1.1 readers take `no` for false and `1:30` for a number.
var (
	plainInYAML   = regexp.MustCompile(`^[A-Za-z_][\w./-]*( [\w./-]+)*$`)
	keywordInYAML = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

func yamlNode(json *jsontext.Decoder) (*yaml.Node, error) {
	token, err := json.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	switch token.Kind() {
	case '"':
		if node.Tag = "!!str"; !plainInYAML.MatchString(node.Value) || keywordInYAML.MatchString(node.Value) {
			node.Style = yaml.DoubleQuotedStyle
		}
	case '{', '[':
		node = &yaml.Node{Kind: map[jsontext.Kind]yaml.Kind{'{': yaml.MappingNode, '[': yaml.SequenceNode}[token.Kind()]}
		for json.PeekKind() != '}' && json.PeekKind() != ']' {
			child, err := yamlNode(json)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = json.ReadToken()
	}
	return node, err
}
