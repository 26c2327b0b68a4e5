// A shared secret on P-256 from mumford's complete formulas in pure Go, against that of crypto/ecdh.
package main

import (
	"bytes"
	"crypto/ecdh"
	"crypto/rand"
	"fmt"
	"log"

	"example.com/host/p256"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// SEC 1 has the highest byte first, and mumford the lowest.
func reversed(in []byte) (out [p256.FeBytes]byte) {
	for i := range out {
		out[i] = in[len(out)-1-i]
	}
	return out
}

// The type of the key ensures that it is on the curve. The formulas would not notice if it were not.
func pointOf(key *ecdh.PublicKey) p256.Projective {
	x, y := reversed(key.Bytes()[1:]), reversed(key.Bytes()[1+p256.FeBytes:])
	return p256.Projective{X: must(p256.FeFromBytes(&x)), Y: must(p256.FeFromBytes(&y)), Z: p256.FeFromU64(1)}
}

// Doubles and always adds. The formulas are complete, so no bit of the scalar needs a branch.
func multiply(scalar []byte, point *p256.Projective) p256.Projective {
	sum := p256.Projective{Y: p256.FeFromU64(1)}
	for _, digits := range scalar {
		for position := 7; position >= 0; position-- {
			bit := uint64(digits >> position)
			twice := p256.CompleteDblA3(&sum)
			more := p256.CompleteAddA3(&twice, point)
			sum.X = p256.FeSelect(&twice.X, &more.X, bit)
			sum.Y = p256.FeSelect(&twice.Y, &more.Y, bit)
			sum.Z = p256.FeSelect(&twice.Z, &more.Z, bit)
		}
	}
	return sum
}

func sharedSecret(own *ecdh.PrivateKey, peer *ecdh.PublicKey) [p256.FeBytes]byte {
	point := pointOf(peer)
	product := multiply(own.Bytes(), &point)
	inverse := p256.FeInv(&product.Z)
	x := p256.FeMul(&product.X, &inverse)
	encoded := p256.FeToBytes(&x)
	return reversed(encoded[:])
}

func main() {
	alice, bob := must(ecdh.P256().GenerateKey(rand.Reader)), must(ecdh.P256().GenerateKey(rand.Reader))
	secret := sharedSecret(alice, bob.PublicKey())
	fmt.Println("agrees with crypto/ecdh:", bytes.Equal(secret[:], must(bob.ECDH(alice.PublicKey()))))
}
