package grader

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"slices"
	"sync"
)

// pieceBytes is how much of a large file one goroutine hashes.
const pieceBytes = 1 << 20

// hashOf is GMAC under a key that never leaves this process: several times faster than SHA-256,
// and an agent, who sees no hash, cannot make two files collide.
func hashOf(data []byte) string {
	if len(data) > pieceBytes {
		pieces := slices.Collect(slices.Chunk(data, pieceBytes))
		var group sync.WaitGroup
		for i, piece := range pieces {
			group.Go(func() { pieces[i] = tagOf(piece) })
		}
		group.Wait()
		data = slices.Concat(pieces...)
	}
	return hex.EncodeToString(tagOf(data))
}

func tagOf(data []byte) []byte {
	var nonce [12]byte
	return hasher().Seal(nil, nonce[:], nil, data)
}

var hasher = sync.OnceValue(func() cipher.AEAD {
	key := make([]byte, 16)
	_, _ = rand.Read(key)          // never fails
	block, _ := aes.NewCipher(key) // fails only on another size of key
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		panic(err)
	}
	return gcm
})
