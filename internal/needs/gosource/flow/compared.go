package flow

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"leastwise/internal/needs/gosource/cond"
)

// This file lets `if name == "a" && off { continue }` show that name is "a" afterwards only where off is false.

// comparedText returns the text that a block's branch compares with a constant, and the successor for equal.
func comparedText(block *ssa.BasicBlock) (v ssa.Value, text string, whenEqual int) {
	branch, ok := block.Instrs[len(block.Instrs)-1].(*ssa.If)
	if !ok {
		return nil, "", 0
	}
	comparison, ok := branch.Cond.(*ssa.BinOp)
	if !ok || comparison.Op != token.EQL && comparison.Op != token.NEQ || !isBasic(comparison.X.Type(), types.IsString) {
		return nil, "", 0
	}
	fixed, ok := comparison.Y.(*ssa.Const)
	if !ok || constant.StringVal(fixed.Value) == "" {
		return nil, "", 0
	}
	if comparison.Op == token.NEQ {
		whenEqual = 1
	}
	return comparison.X, constant.StringVal(fixed.Value), whenEqual
}

// afterComparisons guards each constant of v with when the current block is reached if v is that constant.
func (r *run) afterComparisons(v ssa.Value, s Set) Set {
	start := r.frame.fn.Blocks[0]
	if instr, ok := v.(ssa.Instruction); ok {
		start = instr.Block()
	}
	return r.Map(s, func(x Member) Set {
		if x.Kind != Const {
			return Set{x}
		}
		reached := map[*ssa.BasicBlock]cond.Cond{start: cond.Always}
		return r.Guard(Set{x}, r.reachedWith(v, x.Text, r.point.instr.Block(), reached))
	})
}

func (r *run) reachedWith(v ssa.Value, text string, block *ssa.BasicBlock, reached map[*ssa.BasicBlock]cond.Cond) cond.Cond {
	if when, known := reached[block]; known || len(block.Preds) == 0 {
		return when
	}
	reached[block] = cond.Always // for a loop with two entrances
	when := cond.Never
	for _, from := range block.Preds {
		compared, other, whenEqual := comparedText(from)
		for i, next := range from.Succs {
			if next == block && !block.Dominates(from) && (compared != v || (i == whenEqual) == (other == text)) {
				when = r.Conds.Or(when, r.Conds.And(r.reachedWith(v, text, from, reached), r.choices[from.Index][i]))
			}
		}
	}
	reached[block] = when
	return when
}
