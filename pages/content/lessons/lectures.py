"""The lectures, each of about 75 minutes."""

from oracle_ui.framework.lesson import Step

from .slides import assumptions, averaging, hoeffding, selection, solver, squared_error


def build_hoeffding_lecture() -> list[Step]:
    return [
        selection.build_vote_step(),
        selection.build_repeats_step(),
        selection.build_own_sample_step(),
        selection.build_show_of_hands_step(),
        selection.build_winners_curse_step(),
        selection.build_union_bound_step(),
        hoeffding.build_tolerance_step(),
        hoeffding.build_theorem_step(),
        hoeffding.build_proof_step(),
        hoeffding.build_takeover_step(),
        hoeffding.build_hardest_gap_step(),
        *solver.build_solver_steps(),
        assumptions.build_omitted_tolerance_step(),
        assumptions.build_duplicates_step(),
        assumptions.build_outside_model_step(),
    ]


def build_squared_error_lecture() -> list[Step]:
    return [
        selection.build_squared_loss_step(),
        selection.build_misspecification_step(),
        squared_error.build_theorem_step(),
        squared_error.build_best_eta_step(),
        squared_error.build_floor_step(),
        squared_error.build_dictionary_size_step(),
        squared_error.build_proof_step(),
        squared_error.build_comparison_step(),
        squared_error.build_actual_excess_step(),
        assumptions.build_unbounded_loss_step(),
        assumptions.build_omitted_factor_step(),
        *averaging.build_averaging_steps(),
        selection.build_certificate_step(),
    ]


def build_overview_lecture() -> list[Step]:
    """Released links name these steps by number, so their order must not change."""
    return [
        selection.build_vote_step(),
        selection.build_repeats_step(),
        selection.build_winners_curse_step(),
        selection.build_union_bound_step(),
        hoeffding.build_tolerance_step(),
        hoeffding.build_proof_step(),
        hoeffding.build_takeover_step(),
        hoeffding.build_hardest_gap_step(),
        squared_error.build_proof_step(),
        squared_error.build_best_eta_step(),
        squared_error.build_comparison_step(),
    ]
