/* Plays one round of the solver's beam. */
#include "agents/solver/beam.h"

/* Most moves take the alternate action once, as a flap or jump requires. Some switch to it
 * permanently, and some mix the two actions, as balancing requires. Styles are inherited, so those
 * that survive spread through the beam. */
EVC_INLINE evc_move sample_move(evc_beam *beam, uint32_t parent) {
    enum { PATTERN_MASK = 0xFF, SWITCH_FLAG = 0x100, MIX_FLAG = 0x200, STYLE_MASK = 0x3FF };
    evc_move previous = beam->history[parent];
    uint64_t bits = evc_beam_next_random(beam);
    uint32_t random_word = (uint32_t)bits;
    uint32_t style_selector = random_word >> 8 & 15;
    uint32_t decision_bit = 1u << evc_below(random_word, (uint32_t)beam->move_length);
    uint32_t style =
        style_selector == 15 ? SWITCH_FLAG | (-decision_bit & PATTERN_MASK) : decision_bit;
    if (style_selector < (previous.alternate_action & MIX_FLAG ? 13 : 1)) {
        style = MIX_FLAG | decision_bit | (random_word & PATTERN_MASK);
    }
    return (evc_move){.parent = parent,
                      .default_action = previous.alternate_action & SWITCH_FLAG
                                            ? previous.alternate_action
                                            : previous.default_action,
                      .alternate_action = ((uint32_t)(bits >> 32) & ~(uint32_t)STYLE_MASK) | style};
}

EVC_INLINE void load_decision(const evc_env *env, const evc_words default_action,
                              const evc_words alternate_action, int decision, evc_turn *turn) {
    const int discrete_count = env->info.action_count;
    evc_words words;
    EVC_EACH_LANE (lane) {
        words[lane] =
            evc_select_action_word(default_action[lane], alternate_action[lane], decision);
    }
    if (discrete_count) {
        EVC_EACH_LANE (lane) {
            turn->action[lane] = evc_decode_choice(words[lane], discrete_count);
        }
    }
    for (int control = 0; control < env->info.control_count; control++) {
        for (int lane = 0; lane < EVC_LANES; lane++) {
            turn->control[control][lane] = evc_decode_control(words[lane], control);
        }
    }
}

/* Returns a mask of the lanes that won. */
EVC_INLINE uint32_t play_block(evc_beam *beam, evc_block *block, evc_beam_entry *entries) {
    const evc_env *env = beam->env;
    evc_turn *turn = &beam->work->turn;
    evc_words default_action, alternate_action;
    evc_floats rewards = {};
    for (int lane = 0; lane < EVC_LANES; lane++) {
        evc_move move = sample_move(beam, entries[lane].move);
        beam->history[beam->move_count] = move;
        entries[lane].move = (uint32_t)beam->move_count++;
        default_action[lane] = move.default_action;
        alternate_action[lane] = move.alternate_action;
    }
    for (int decision = 0; decision < beam->move_length; decision++) {
        load_decision(env, default_action, alternate_action, decision, turn);
        evc_block_step(env, block, beam->work, env->info.max_steps);
        EVC_EACH_LANE (lane) {
            rewards[lane] += turn->reward[lane];
        }
    }
    uint32_t won = 0;
    for (int lane = 0; lane < EVC_LANES; lane++) {
        entries[lane].total_reward += rewards[lane];
        won |= (uint32_t)evc_is_success(env, block->outcome[lane]) << lane;
    }
    return won;
}

int EVC_VARIANT(evc_beam_play_round)(evc_beam *beam) {
    beam->round++;
    for (size_t first_lane = 0; first_lane < beam->width; first_lane += EVC_LANES) {
        evc_block *block = evc_get_block(beam->env, beam->blocks, first_lane / EVC_LANES);
        uint32_t won = play_block(beam, block, beam->entries + first_lane);
        if (won) {
            return (int)first_lane + __builtin_ctz(won);
        }
    }
    return -1;
}
