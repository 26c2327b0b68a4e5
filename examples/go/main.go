// A key exchange on P-256 between the generated package and Go's own crypto/ecdh.
package main

import (
	"bytes"
	"crypto/ecdh"
	"crypto/rand"
	"fmt"
	"log"

	"example.com/exchange/p256"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	var alice [p256.ScalarBytes]byte
	must(rand.Read(alice[:]))
	alicePoint := must(p256.PointMulBase(&alice))
	alicePublic := must(p256.PointToSec1(&alicePoint))

	bob := must(ecdh.P256().GenerateKey(rand.Reader))
	bobShared := must(bob.ECDH(must(ecdh.P256().NewPublicKey(alicePublic[:]))))

	bobPoint := must(p256.PointFromSec1(bob.PublicKey().Bytes()))
	sharedPoint := must(p256.PointMul(&alice, &bobPoint))
	encoded := must(p256.PointToSec1(&sharedPoint))

	_, err := p256.PointFromSec1(nil)
	fmt.Println("agrees with crypto/ecdh:", bytes.Equal(encoded[1:1+p256.FeBytes], bobShared))
	fmt.Println("an empty key:", err)
}
