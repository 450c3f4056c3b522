package main

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tev/tev/runtime/dataset"
)

// maxTextBytes bounds the files that flags name.
const maxTextBytes = 64 << 20

// readText reads a file, or stdin for "-", as UTF-8 or as whatever its byte order mark says.
func readText(path string) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTextBytes+1))
	if len(text) > maxTextBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxTextBytes>>20)
	}
	return text, err
}

// pathFlag is a flag that names a file. It refuses "", so that an unset shell variable cannot turn a check off.
type pathFlag string

func (p *pathFlag) String() string { return string(*p) }
func (p *pathFlag) Type() string   { return "FILE" }

func (p *pathFlag) Set(path string) error {
	if path == "" {
		return fmt.Errorf("the path is empty")
	}
	*p = pathFlag(path)
	return nil
}

func readKey[K any](path pathFlag, parse func([]byte) (K, error)) (key K, err error) {
	if path == "" {
		return key, nil
	}
	text, err := readText(string(path))
	if err != nil {
		return key, err
	}
	if key, err = parse(text); err != nil {
		return key, fmt.Errorf("%s is %w", path, err)
	}
	return key, nil
}

// keyFlag opens datasets, checking their signature if it is set.
type keyFlag struct {
	path pathFlag
	key  ed25519.PublicKey // read once, since it may come from a pipe
}

func (k *keyFlag) register(command *cobra.Command) {
	command.Flags().Var(&k.path, "key", "refuse a dataset that this ed25519 public key did not sign")
}

func (k *keyFlag) open(dir string) (_ *dataset.Dataset, err error) {
	if k.key == nil {
		if k.key, err = readKey(k.path, dataset.ParsePublicKey); err != nil {
			return nil, err
		}
	}
	return dataset.Open(dir, k.key)
}

// signFlag gives the key that signs a dataset, or nil.
type signFlag struct{ path pathFlag }

func (s *signFlag) register(command *cobra.Command) {
	command.Flags().Var(&s.path, "sign", "sign the dataset with this ed25519 private key")
}

func (s *signFlag) key() (ed25519.PrivateKey, error) { return readKey(s.path, dataset.ParsePrivateKey) }
