import type { Model } from '../../model/model.ts';
import { type DefinitionWriter, skillFiles } from '../../output/definitions.ts';
import type { OutputFile } from '../../output/file.ts';
import { joinParagraphs, textOf } from '../../policy/project.ts';
import { skillFrontmatter } from '../../policy/walk.ts';
import { getOwn } from '../../util/data.ts';

const COPIED_FIELDS = ['disable-model-invocation', 'license', 'compatibility', 'metadata'];

/** With those that pi has no need of: it has no permission prompts for `allowed-tools` to skip, and shows no hints. */
export const CARRIED_SKILL_FIELDS = [
  ...COPIED_FIELDS,
  ...['name', 'description', 'when_to_use', 'context', 'agent', 'allowed-tools', 'argument-hint'],
];

/** pi substitutes nothing in a skill and never forks, so this asks the model to do both. */
function piSection(prompt: string, agent: string | undefined): string {
  return joinParagraphs([
    prompt.includes('$ARGUMENTS') ? '`$ARGUMENTS` above stands for the request that comes with this skill.\n' : '',
    agent === undefined
      ? ''
      : `This skill is for the agent ${JSON.stringify(agent)}. Unless you are that agent, do not do the work yourself: ` +
        'start it with the Agent tool, and pass it the instructions above and the request.\n',
  ]);
}

export function piSkillFiles({ project, rules }: Model, write: DefinitionWriter): OutputFile[] {
  return Object.entries(project.policy.skills).flatMap(([folder, skill]) => {
    const given = skillFrontmatter(skill);
    const frontmatter = {
      name: skill.name ?? folder,
      // pi loads no skill without a description.
      description: [given.description, given.when_to_use].filter((text) => text !== undefined).join(' ') || folder,
      ...Object.fromEntries(COPIED_FIELDS.map((field) => [field, given[field]])),
    };
    const section = piSection(textOf(project, skill.prompt), getOwn(rules.skills, folder)?.agent);
    return skillFiles(project, folder, skill, write(frontmatter, skill.prompt, section));
  });
}
