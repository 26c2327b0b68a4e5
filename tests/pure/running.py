"""Compiles folders of Rust or Go into one program, which calls their public functions on raw memory."""

import os
import subprocess

from mumford.compiler.features.parts import Argument
from mumford.targets.package.manifest import field_of
from tests.needs import tool

LANGUAGES = ("rust", "go")
REFUSED = "refused"

# A request is a function's number and its inputs. The answer is its status, if it has one, and then its outputs.
RUST = """
use std::io::{Read, Write};
%s
fn take<T>() -> T {
    let mut bytes = vec![0u8; size_of::<T>()];
    if std::io::stdin().read_exact(&mut bytes).is_err() {
        std::io::stdout().flush().unwrap();
        std::process::exit(0);
    }
    unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
}
fn give<T>(value: T) {
    let bytes = unsafe { std::slice::from_raw_parts((&raw const value).cast(), size_of::<T>()) };
    std::io::stdout().write_all(bytes).unwrap();
}
fn main() {
    loop {
        match take::<u64>() {
%s
            _ => panic!(),
        }
    }
}
"""
GO = """package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"reflect"
	"unsafe"
%s
)

var functions = []any{%s}

func memory(pointer reflect.Value) []byte {
	return unsafe.Slice((*byte)(pointer.UnsafePointer()), pointer.Elem().Type().Size())
}

func main() {
	in, out := bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for number := uint64(0); binary.Read(in, binary.LittleEndian, &number) == nil; {
		function := reflect.ValueOf(functions[number])
		var arguments []reflect.Value
		for i := 0; i < function.Type().NumIn(); i++ {
			kind := function.Type().In(i)
			argument := reflect.New(kind)
			if kind.Kind() == reflect.Pointer {
				argument.Elem().Set(reflect.New(kind.Elem()))
				io.ReadFull(in, memory(argument.Elem()))
			} else {
				io.ReadFull(in, memory(argument))
			}
			arguments = append(arguments, argument.Elem())
		}
		results := function.Call(arguments)
		if len(results) == 0 {
			out.Write(memory(arguments[0]))
			out.Write(memory(arguments[1]))
			continue
		}
		if last := results[len(results)-1]; last.Kind() == reflect.Int {
			binary.Write(out, binary.LittleEndian, int32(last.Int()))
			continue
		} else if last.Kind() == reflect.Interface {
			if results = results[:len(results)-1]; last.IsNil() {
				binary.Write(out, binary.LittleEndian, int32(0))
			} else {
				binary.Write(out, binary.LittleEndian, int32(-1))
				continue
			}
		}
		for _, result := range results {
			copy := reflect.New(result.Type())
			copy.Elem().Set(result)
			out.Write(memory(copy))
		}
	}
}
"""


def run(program, *arguments, cwd, **settings):
    """What a program prints. It must succeed."""
    command = [tool(str(program)), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | settings)
    assert result.returncode == 0, (result.stdout + result.stderr)[:4000]
    return result.stdout


def arguments_of(manifest, function):
    return [Argument(**each) for each in manifest["functions"][function]["arguments"]]


def is_fallible(function):
    return function in ("fe_from_bytes", "fe_sqrt", "fe_cbrt")


def _rust_arm(manifest, function):
    arguments = arguments_of(manifest, function)
    callee = f"{manifest['name']}::{function}"
    if any(argument.in_place for argument in arguments):
        return f"{{ let (mut a, mut b) = (take(), take()); {callee}(&mut a, &mut b, take()); give(a); give(b) }}"
    call = f"{callee}({', '.join('take()' if each.is_integer else '&take()' for each in arguments if not each.output)})"
    if is_fallible(function):
        return f"match {call} {{ Ok(r) => {{ give(0i32); give(r) }} Err(_) => give(-1i32) }}"
    names = [f"r{i}" for i in range(max(1, sum(argument.output for argument in arguments)))]
    pattern = f"({', '.join(names)})" if len(names) > 1 else names[0]
    return f"{{ let {pattern} = {call}; {' '.join(f'give({name});' for name in names)} }}"


class Program:
    """An element is the list of its stored coefficients, and a struct the list of those of all its members."""

    def __init__(self, language, folders, directory, optimised=False, **settings):
        self.manifests = [folder.manifest for folder in folders]
        self.functions = [(each["name"], function) for each in self.manifests for function in each["functions"]]
        self.command = [directory / "main"]
        for folder in folders:
            folder.write(directory / folder.name)
        names = [folder.name for folder in folders]
        if language == "rust":
            modules = "".join(f'#[path = "{name}/{name}.rs"]\nmod {name};\n' for name in names)
            arms = (_rust_arm(each, function) for each in self.manifests for function in each["functions"])
            cases = "\n".join(f"{number} => {arm}," for number, arm in enumerate(arms))
            (directory / "main.rs").write_text(RUST % (modules, cases))
            run("rustc", "--edition=2021", "-Dwarnings", *["-O"] * optimised, "main.rs", cwd=directory)
        else:
            imports = "\n".join(f'"example.com/use/{name}"' for name in names)
            listed = (f"{name}.{function.title().replace('_', '')}" for name, function in self.functions)
            (directory / "go.mod").write_text("module example.com/use\n\ngo 1.21\n")
            (directory / "main.go").write_text(GO % (imports, ", ".join(listed)))
            run("go", "build", "-o", "main", ".", cwd=directory, CGO_ENABLED="0", **settings)

    def call(self, requests):
        """For each (folder's index, function, inputs), the outputs, or else the status, or REFUSED."""
        message = bytearray()
        for index, function, inputs in requests:
            manifest = self.manifests[index]
            message += self.functions.index((manifest["name"], function)).to_bytes(8, "little")
            for value in inputs:
                size = 8 if isinstance(value, int) else 8 * manifest["storage"]["words"]
                integers = [value] if isinstance(value, int) else value
                message += value if isinstance(value, bytes) else b"".join(x.to_bytes(size, "little") for x in integers)
        answer = subprocess.run(self.command, input=message, stdout=subprocess.PIPE, check=True).stdout
        position = 0

        def take(size, signed=False):
            nonlocal position
            position += size
            assert position <= len(answer)
            return int.from_bytes(answer[position - size : position], "little", signed=signed)

        def output(manifest, argument):
            if argument.type == "bytes":
                return take(length := manifest["macros"][argument.length]).to_bytes(length, "little")
            if argument.holds_integers:
                return take(8)
            count = field_of(manifest).degree * len(manifest["structs"].get(argument.type, "x"))
            return [take(8 * manifest["storage"]["words"]) for _ in range(count)]

        results = []
        for index, function, _ in requests:
            manifest = self.manifests[index]
            status = take(4, signed=True) if manifest["functions"][function]["returns"] == "int" else 0
            outputs = [argument for argument in arguments_of(manifest, function) if argument.output]
            if not outputs:
                results.append(status)
            else:
                results.append(REFUSED if status else [output(manifest, argument) for argument in outputs])
        assert position == len(answer)
        return results
