/* The messages from a team's leader to its followers. With a null team they do nothing. */
#pragma once

#include "experiments/training/session.h"

/* Sent once before the session is broadcast, and then before each generation. */
evc_status evc_team_broadcast_continue(const evc_team *team, bool should_continue);
/* Sends the run's settings and the session's checkpoint. */
evc_status evc_team_broadcast_session(const evc_team *team, const evc_session *session);
