package dataset

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// Signature is the content of manifest.sig, or nil if the dataset is not signed.
// It is the bare ed25519 signature of manifest.json's bytes.
func (d *Dataset) Signature() ([]byte, error) {
	signature, err := readUnsealed(filepath.Join(d.Dir, SignatureName), ed25519.SignatureSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return signature, err
}

func checkSignature(dir string, manifest []byte, key ed25519.PublicKey) error {
	signature, err := (&Dataset{Dir: dir}).Signature()
	switch {
	case err != nil:
		return err
	case signature == nil:
		return fmt.Errorf("%s is not signed (it has no %s), so it is refused: compile it with --sign", dir, SignatureName)
	case !ed25519.Verify(key, manifest, signature):
		return fmt.Errorf("%s is not this key's signature of %s, so the dataset is refused: it was changed after signing, or signed with another key",
			filepath.Join(dir, SignatureName), ManifestName)
	}
	return nil
}

// ParsePrivateKey reads a key as `openssl genpkey -algorithm ed25519` writes it.
func ParsePrivateKey(text []byte) (ed25519.PrivateKey, error) {
	return parseKey[ed25519.PrivateKey](text, "PRIVATE KEY", x509.ParsePKCS8PrivateKey, "openssl genpkey -algorithm ed25519 -out key.pem")
}

// ParsePublicKey reads a key as `openssl pkey -pubout` writes it.
func ParsePublicKey(text []byte) (ed25519.PublicKey, error) {
	return parseKey[ed25519.PublicKey](text, "PUBLIC KEY", x509.ParsePKIXPublicKey, "openssl pkey -in key.pem -pubout -out key.pub")
}

func parseKey[K any](text []byte, kind string, parse func([]byte) (any, error), command string) (key K, err error) {
	problem := "it is not PEM"
	if block, _ := pem.Decode(text); block != nil {
		problem = fmt.Sprintf("its PEM type is %q", block.Type)
		if block.Type == kind {
			parsed, _ := parse(block.Bytes)
			if key, ok := parsed.(K); ok {
				return key, nil
			}
			problem = "it is damaged or of another algorithm"
		}
	}
	return key, fmt.Errorf("not an ed25519 %s (%s): make one with `%s`", kind, problem, command)
}
