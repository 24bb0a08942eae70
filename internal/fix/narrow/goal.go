package narrow

import (
	"leastwise/internal/lists"
	"leastwise/internal/needs/check"
)

// GoalOf returns the goal that keeps what a check says must stay.
func GoalOf(usage *check.Usage) Goal {
	return Goal{Subject: usage.Subject, Groups: usage.User.Groups, Keep: usage.Keep, Members: lists.Map(usage.Members, GoalOf)}
}
