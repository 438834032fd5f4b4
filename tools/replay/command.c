/* gridmesh replay: runs scenes, checks them and their baselines, and records them. */
#include "replay/command.h"
#include "common/cli.h"
#include "common/memory.h"
#include "replay/baseline.h"
#include "replay/outcome.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct replay_options {
    char **paths;
    int path_count, run; /* `run` is -1 for all */
    scene_engine engine;
    const char *words, *record_path;
    bool engine_given, update, verbose;
} replay_options;

/* One file on its way through the command. */
typedef struct replay_job {
    const replay_options *options;
    scene_file *scene;
    scene_stage stage;
    scene_recording baseline;
    json_t *outcome;
    gm_error error;
    size_t case_to_record;
    int run_to_record;
    bool recording_failure; /* the run to record is one that failed */
} replay_job;

/* Collides the poses of this stage's frames again, up to the first that differs. */
static bool check_frames(replay_job *job, const scene_recording *recording, scene_engine engine)
{
    simulation *sim = NULL;
    for (size_t i = 0; i < recording->frame_count; i++) {
        const scene_frame *frame = &recording->frames[i];
        if (frame->case_index != job->stage.case_index)
            continue;
        if (!sim && !(sim = simulation_start(&job->stage, engine, frame->run, &job->error)))
            return false;
        simulation_collide_at(sim, frame->poses);
        char difference[DIFFERENCE_SIZE];
        if (!frames_agree(frame, simulation_frame(sim), difference)) {
            bool alone = recording->scene; /* a recording has no cases and runs to choose from */
            outcome_add_failure(job->outcome, alone ? "" : job->stage.label, alone ? -1 : frame->run,
                                "step %d differs from the %s: %s", frame->step, alone ? "recording" : "baseline",
                                difference);
            break;
        }
        outcome_count(job->outcome, "recorded_frames", 1);
    }
    simulation_free(sim);
    return true;
}

static bool replay_case(replay_job *job, size_t index)
{
    const replay_options *options = job->options;
    verdict result;
    if (!stage_load(&job->stage, job->scene, index, &job->error) ||
        !judge_case(&job->stage, options->engine, options->run, &result, &job->error))
        return false;
    outcome_add_case(job->outcome, &job->stage, &result);
    if (result.failed_runs && !job->recording_failure) {
        job->recording_failure = true;
        job->case_to_record = index;
        job->run_to_record = result.first_failed_run;
    }
    if (options->update)
        return baseline_add_case(&job->baseline, &job->stage, &job->error);
    return check_frames(job, &job->baseline, options->engine);
}

static bool record(replay_job *job)
{
    const replay_options *options = job->options;
    if (!stage_load(&job->stage, job->scene, job->case_to_record, &job->error))
        return false;
    simulation *sim = simulation_start(&job->stage, options->engine, job->run_to_record, &job->error);
    recorder *out = sim ? recorder_open(options->record_path, job->scene, options->engine, false, &job->error) : NULL;
    for (bool more = out; more; more = simulation_step(sim))
        recorder_add(out, simulation_frame(sim));
    simulation_free(sim);
    return out && recorder_close(out, &job->error);
}

static bool write_baseline(replay_job *job, const char *path)
{
    if (!outcome_passed(job->outcome)) {
        warnx("%s: not written, as its scene fails", path);
        return true;
    }
    char *folder = or_exit(strdup(path));
    mkdir(dirname(folder), 0777); /* if this fails, opening the file says why */
    free(folder);
    recorder *out = recorder_open(path, job->scene, job->baseline.engine, true, &job->error);
    for (size_t i = 0; out && i < job->baseline.frame_count; i++)
        recorder_add(out, &job->baseline.frames[i]);
    outcome_count(job->outcome, "recorded_frames", (json_int_t)job->baseline.frame_count);
    return out && recorder_close(out, &job->error);
}

static bool replay_scene(replay_job *job, const char *path, const char *baseline)
{
    const replay_options *options = job->options;
    job->outcome = outcome_create(path, options->engine);
    job->scene = scene_load(path, &job->error);
    if (!job->scene)
        return false;
    bool has_baseline =
        options->engine == SCENE_GRIDMESH && !options->update && (access(baseline, F_OK) == 0 || errno != ENOENT);
    if (has_baseline && !recording_load(&job->baseline, baseline, job->scene, &job->error))
        return false;
    size_t count = scene_case_count(job->scene);
    job->case_to_record = scene_find_case(job->scene, options->words, 0);
    job->run_to_record = options->run < 0 ? 0 : options->run;
    if (job->case_to_record == count) {
        char label[SCENE_LABEL_SIZE];
        scene_case_label(job->scene, 0, label);
        return replay_fail(&job->error, GM_ERROR_INPUT, "%s: no case has '%s'; the first is '%s'", path, options->words,
                           label);
    }
    for (size_t i = job->case_to_record; i < count; i = scene_find_case(job->scene, options->words, i + 1)) {
        show_progress("%s: case %zu of %zu", path, i + 1, count);
        if (!replay_case(job, i))
            return false;
    }
    clear_progress();
    return (!options->record_path || record(job)) && (!options->update || write_baseline(job, baseline));
}

static bool replay_recording(replay_job *job, const char *path)
{
    scene_recording *recording = &job->baseline;
    if (!recording_load(recording, path, NULL, &job->error))
        return false;
    scene_engine engine = job->options->engine_given ? job->options->engine : recording->engine;
    job->outcome = outcome_create(path, engine);
    return stage_load(&job->stage, recording->scene, recording->frames[0].case_index, &job->error) &&
           check_frames(job, recording, engine);
}

static bool replay_file(const char *path, const replay_options *options, bool json)
{
    replay_job job = {.options = options};
    char *baseline = baseline_path(path);
    bool ran = is_recording_path(path) ? replay_recording(&job, path) : replay_scene(&job, path, baseline);
    bool passed = ran && outcome_passed(job.outcome);
    clear_progress();
    if (!ran)
        warnx("%s", job.error.message);
    else if (json)
        print_json(json_incref(job.outcome));
    else
        outcome_print(job.outcome, options->verbose);
    fflush(stdout);
    free(baseline);
    json_decref(job.outcome);
    stage_free(&job.stage);
    recording_free(&job.baseline);
    scene_free(job.scene);
    return passed;
}

enum { KEY_ENGINE = 0x100, KEY_CASE, KEY_RUN, KEY_RECORD, KEY_UPDATE, KEY_VERBOSE = 'v' };

static void check_options(const replay_options *options, const struct argp_state *state)
{
    if (options->path_count == 0)
        argp_error(state, "name a scene or a recording");
    if (options->record_path && options->path_count > 1)
        argp_error(state, "--record takes one scene");
    if (options->record_path && !is_recording_path(options->record_path))
        argp_error(state, "the name of a recording must end in .jsonl");
    bool picks_runs = *options->words || options->run >= 0;
    if (options->update && (picks_runs || options->engine != SCENE_GRIDMESH))
        argp_error(state, "--update-baselines runs whole scenes on gridmesh, so leave out --case, --run and --engine");
    for (int i = 0; i < options->path_count; i++)
        if (is_recording_path(options->paths[i]) && (picks_runs || options->update || options->record_path))
            argp_error(state, "--case, --run, --record and --update-baselines are for scenes, not recordings");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    replay_options *options = state->input;
    switch (key) {
    case KEY_ENGINE:
        options->engine_given = true;
        for (options->engine = 0; options->engine < SCENE_ENGINE_COUNT; options->engine++)
            if (strcmp(text, scene_engine_names[options->engine]) == 0)
                return 0;
        argp_error(state, "--engine takes gridmesh, trimesh or ideal, not '%s'", text);
        return EINVAL;
    case KEY_CASE:
        options->words = text;
        return 0;
    case KEY_RUN:
        options->run = parse_integer(state, "--run", text, 0, SCENE_MAX_RUNS - 1);
        return 0;
    case KEY_RECORD:
        options->record_path = text;
        return 0;
    case KEY_UPDATE:
        options->update = true;
        return 0;
    case KEY_VERBOSE:
        options->verbose = true;
        return 0;
    case ARGP_KEY_ARGS:
        options->paths = state->argv + state->next;
        options->path_count = state->argc - state->next;
        return 0;
    case ARGP_KEY_END:
        check_options(options, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int command_replay(int argc, char **argv)
{
    static const struct argp_option known[] = {
        {"engine", KEY_ENGINE, "NAME", 0, "gridmesh (default), trimesh for ODE's own, or ideal for planes and boxes",
         0},
        {"case", KEY_CASE, "WORDS", 0, "Only the cases with all these words, such as 'shape=ball cell=1'", 0},
        {"run", KEY_RUN, "N", 0, "Only this run of each case, counted from 0", 0},
        {"record", KEY_RECORD, "FILE.jsonl", 0, "Record the first run that fails, or else the first run", 0},
        {"update-baselines", KEY_UPDATE, 0, 0, "Write the baseline of each scene that passes", 0},
        {"verbose", KEY_VERBOSE, 0, 0, "Print every case and every failure", 0},
        {0}};
    static const struct argp parser = {
        .options = known,
        .parser = parse_option,
        .args_doc = "SCENE.json...\nRECORDING.jsonl...",
        .doc = "Run scenes, and check what they expect and their baselines; or collide a recording's poses again."
               "\vThe status is 1 if any file fails or cannot be read. With --json, each file gives one object."};
    replay_options options = {.run = -1, .words = ""};
    common_options common;
    parse_command_line(argc, argv, &parser, &options, JSON_OPTION, &common);
    bool passed = true;
    for (int i = 0; i < options.path_count; i++)
        passed &= replay_file(options.paths[i], &options, common.json);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
