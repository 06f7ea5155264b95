package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"strconv"
)

// registry is the part of vk.xml that the generator reads.
type registry struct {
	Types    []typeDef `xml:"types>type"`
	Enums    []enum    `xml:"enums>enum"`
	Commands []command `xml:"commands>command"`
	Features []enum    `xml:"feature>require>enum"`
	Exts     []struct {
		Number int    `xml:"number,attr"`
		Enums  []enum `xml:"require>enum"`
	} `xml:"extensions>extension"`
}

type typeDef struct {
	NameAttr string  `xml:"name,attr"`
	Name     string  `xml:"name"`
	Category string  `xml:"category,attr"`
	Members  []field `xml:"member"`
}

type command struct {
	Proto  field   `xml:"proto"`
	Params []field `xml:"param"`
}

// field is a member or a parameter. Text holds its stars and brackets.
type field struct {
	Type   string `xml:"type"`
	Name   string `xml:"name"`
	Length string `xml:"enum"`
	Values string `xml:"values,attr"`
	API    string `xml:"api,attr"`
	Text   string `xml:",chardata"`
}

type enum struct {
	Name      string `xml:"name,attr"`
	Value     string `xml:"value,attr"`
	Bit       *int   `xml:"bitpos,attr"`
	Offset    *int   `xml:"offset,attr"`
	Extension int    `xml:"extnumber,attr"`
	Dir       string `xml:"dir,attr"`
}

func readRegistry(path string) (*registry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r := &registry{}
	return r, xml.Unmarshal(data, r)
}

// values maps the name of each enumerant to a Go expression.
func (r *registry) values() map[string]string {
	values := map[string]string{}
	add := func(enums []enum, extension int) {
		for _, e := range enums {
			switch {
			case e.Value != "":
				values[e.Name] = e.Value
			case e.Bit != nil:
				values[e.Name] = fmt.Sprintf("1 << %d", *e.Bit)
			case e.Offset != nil:
				if e.Extension == 0 {
					e.Extension = extension
				}
				values[e.Name] = e.Dir + strconv.Itoa(1_000_000_000+(e.Extension-1)*1000+*e.Offset)
			}
		}
	}
	add(r.Enums, 0)
	add(r.Features, 0)
	for _, x := range r.Exts {
		add(x.Enums, x.Number)
	}
	return values
}
