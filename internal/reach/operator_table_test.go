package reach

import (
	"reflect"
	"testing"
)

func TestTheBuiltInOperatorsPassTheChecksOfAnyTable(t *testing.T) {
	checked, err := ParseOperators("operators.yaml", operatorTable)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(checked, builtInOperators()) {
		t.Error("the checked table differs from the one in use")
	}
}
