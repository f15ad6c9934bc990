"""The built-in lessons, by their names in a link."""

from functools import cache

from oracle_ui.framework.lesson import BuiltInLesson

from . import homework, lectures, start

LESSONS = {
    "start": BuiltInLesson("Start here", cache(start.build_steps)),
    "hoeffding": BuiltInLesson("Lecture 1: luck and stopping early", cache(lectures.build_hoeffding_lecture)),
    "squared": BuiltInLesson("Lecture 2: squared error", cache(lectures.build_squared_error_lecture)),
    "lecture": BuiltInLesson("Both bounds in one lecture", cache(lectures.build_overview_lecture)),
    "homework": BuiltInLesson("Five practice problems", cache(homework.build_steps)),
}
